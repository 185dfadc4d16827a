import json
import shutil
import subprocess
import sys

import h5py
import keras
import numpy as np
import pytest
from foreign import assert_same_answers, random_images
from keras import layers as k

import cnn_explorable as cx

pytestmark = pytest.mark.filterwarnings("ignore:::keras")


def sequential():
    block = keras.Sequential([k.Conv2D(3, 2, padding="same"), k.BatchNormalization(center=False)])
    return keras.Sequential(
        [
            *(keras.Input((15, 15, 3)), k.RandomFlip(), k.Rescaling(2, -1), k.ZeroPadding2D(1)),
            *(k.Conv2D(4, 3, 2, use_bias=False), k.LeakyReLU(), k.SpatialDropout2D(0.1), block),
            *(k.Activation("gelu"), k.MaxPooling2D(3, 2, "same"), k.AveragePooling2D(3, 1, "same")),
            *(k.Flatten(), k.BatchNormalization(), k.Dense(6, "tanh"), k.Dense(4, "softmax")),
        ]
    )


def functional():
    given, relu = keras.Input((225 * 3,)), k.ReLU()  # which is used twice
    maps = relu(k.Conv2D(5, 3)(k.Reshape((15, 15, 3))(given / 0.5)))
    maps = k.GlobalAveragePooling2D()(relu(k.Dense(6)(maps)))
    return keras.Model(given, k.Softmax()(k.Dense(4)(maps)))


def scrambled(model):
    rng = np.random.default_rng(0)
    model.set_weights([rng.uniform(-0.6 * (w.ndim > 1), 0.6, w.shape) for w in model.get_weights()])
    return model


def check(network, model):
    images = random_images(network.input_shape)
    given = images.reshape(len(images), *model.input_shape[1:])
    assert_same_answers(network, model.predict_on_batch(given), images, are_scores=False)


def save_for_tensorflow_js(model, folder, quantised=False):
    """As its converter lays a model out: two shards, and the layers in Keras 2's form."""
    model.save(folder / "old.h5")
    with h5py.File(folder / "old.h5") as file:
        config = json.loads(file.attrs["model_config"])
    (folder / "old.h5").unlink()
    entries, content = [], b""
    for variable in (each for each in model.weights if each.dtype == "float32"):
        array, entry = np.asarray(variable), {"dtype": "float32", "shape": variable.shape}
        if quantised:
            entry["quantization"] = {"dtype": "uint16", "min": -1, "scale": 2 / 65535}
            array = np.rint((array + 1) / 2 * 65535).astype(np.uint16)
        entries.append(entry | {"name": "/".join(variable.path.split("/")[-2:])})
        content += array.tobytes()
    for name, shard in {"a.bin": content[:101], "b.bin": content[101:]}.items():
        (folder / name).write_bytes(shard)
    manifest = [{"paths": ["a.bin", "b.bin"], "weights": entries}]
    whole = {"modelTopology": {"model_config": config}, "weightsManifest": manifest}
    (folder / "model.json").write_text(json.dumps(whole))


@pytest.mark.parametrize("build", [sequential, functional])
def test_every_way_to_keep_a_model_gives_its_answers(build, tmp_path):
    model = scrambled(build())
    live = cx.Network(model, "abcd", scaling="0..1")
    check(live, model)
    model.save(tmp_path / "a.keras")
    model.save(tmp_path / "b.h5")
    model.save_weights(tmp_path / "c.weights.h5")
    (tmp_path / "c.json").write_text(model.to_json())
    (tmp_path / "web").mkdir()
    save_for_tensorflow_js(model, tmp_path / "web")
    shutil.make_archive(tmp_path / "web", "zip", tmp_path, "web")
    shutil.copy(tmp_path / "a.keras", tmp_path / "misnamed.h5")
    names = ["a.keras", "b.h5", "c.weights.h5", "c.json", "web", "web/model.json", "web.zip"]
    for name in [*names, "misnamed.h5"]:
        network = cx.load_network(tmp_path / name, scaling="0..1")
        assert network.layers == live.layers
        check(network, model)


def test_quantised_weights_and_where_they_may_lie(tmp_path):
    model = scrambled(functional())
    save_for_tensorflow_js(model, tmp_path, quantised=True)
    check(cx.load_network(tmp_path, scaling="0..1"), model)
    (tmp_path / "inner").mkdir()
    text = (tmp_path / "model.json").read_text().replace("a.bin", "../a.bin")
    (tmp_path / "inner" / "model.json").write_text(text)
    with pytest.raises(cx.InputError, match=r"needs its weights, \.\./a\.bin, in the same folder"):
        cx.load_network(tmp_path / "inner", scaling="0..1")


def test_a_subclass_is_traced():
    class Mine(keras.Model):
        def __init__(self):
            super().__init__()
            self.conv, self.flat, self.last = k.Conv2D(2, 5), k.Flatten(), k.Dense(3)

        def call(self, x):
            return self.last(self.flat(keras.ops.relu(self.conv(x))))

    model, images = Mine(), random_images((32, 32, 3))
    scores = model(images)
    assert_same_answers(cx.Network(model, "abc"), scores, images)


def test_one_sigmoid_becomes_two_classes_and_a_rescaling_tells_the_range(tmp_path):
    layers = [keras.Input((8, 8, 3)), k.Rescaling(1 / 255), k.Flatten(), k.Dense(1, "sigmoid")]
    (model := keras.Sequential(layers)).save(tmp_path / "a.keras")
    network, images = (
        cx.load_network(tmp_path / "a.keras", ["cat", "dog"]),
        random_images((8, 8, 3)),
    )
    assert network.layers == (cx.Flatten(), cx.Dense(2))
    dog = model.predict_on_batch(255 * images)
    assert_same_answers(network, np.hstack([1 - dog, dog]), images, are_scores=False)


@pytest.mark.parametrize(
    ("middle", "words"),
    [
        (lambda x: k.Add(name="join")([x, k.Conv2D(1, 1)(x)]), r"join \(Add\).*branches"),
        (lambda x: k.Lambda(lambda y: y / 2, name="half")(x), r"half \(Lambda\).*no such layer"),
        (lambda x: k.Conv2D(1, 3, activation="mish")(x), "no activation mish"),
        (lambda x: k.BatchNormalization(axis=1)(x), "does not get maps"),
    ],
)
def test_other_layers_are_refused_by_name(middle, words, tmp_path):
    given = keras.Input((8, 8, 1))
    keras.Model(given, k.Dense(2)(k.Flatten()(middle(given)))).save(tmp_path / "a.keras")
    with pytest.raises(cx.InputError, match=words):
        cx.load_network(tmp_path / "a.keras", scaling="0..1")


def test_files_that_are_too_large_incomplete_or_point_elsewhere(tmp_path):
    keras.Sequential([keras.Input((65, 65, 1)), k.Flatten(), k.Dense(2)]).save(tmp_path / "a.h5")
    (model := functional()).save_weights(tmp_path / "b.weights.h5")
    (tmp_path / "secret").write_bytes(bytes(400))
    for name, options in {
        "c.h5": {"external": [(tmp_path / "secret", 0, 400)]},
        "d.h5": {},
    }.items():
        model.save(tmp_path / name)
        with h5py.File(tmp_path / name, "a") as file:
            file.create_dataset("model_weights/x", (100 if options else 10**10,), "f", **options)
    causes = {"a.h5": "65 × 65", "b.weights.h5": "without their layers", "c.h5": "damaged"}
    for name, words in (causes | {"d.h5": "the limit is 50,000,000"}).items():
        with pytest.raises(cx.InputError, match=words):
            cx.load_network(tmp_path / name, scaling="0..1")


def test_opening_a_file_imports_no_framework(tmp_path):
    functional().save(tmp_path / "a.keras")
    code = "import sys, cnn_explorable as cx; cx.load_network('a.keras', scaling='0..1');"
    code += "assert not {'keras', 'tensorflow', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
