import gzip
import subprocess
import sys

import numpy as np
import pytest

from cnn_explorable.data.catalogue import load_dataset, local_dataset
from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING

LAYOUTS = {
    "as published": lambda name, content: (name, content),
    "unzipped": lambda name, content: (name[:-3], gzip.decompress(content)),
    "unzipped but still .gz": lambda name, content: (name, gzip.decompress(content)),
    "unzipped with a dot": lambda name, content: (
        name[:-3].replace("-idx", ".idx"),
        gzip.decompress(content),
    ),
    "in gzip/": lambda name, content: (f"gzip/{name}", content),
}
IMAGES = "train-images-idx3-ubyte.gz"


@pytest.fixture
def provide(tmp_path, monkeypatch, sets, server):
    folder = tmp_path / "class data"
    folder.mkdir()
    monkeypatch.setenv("CNN_EXPLORABLE_DATA", str(folder))

    def provide(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    yield provide
    assert server.requests == []


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("name", "count"), [("digits", 10), ("letters", 26)])
def test_files_are_read_upright_with_labels_from_zero(sets, provide, name, count, layout):
    provide(dict(LAYOUTS[layout](*item) for item in sets[name].gzipped.items()))
    data = load_dataset(name)
    np.testing.assert_array_equal(data.train.images, sets[name].train[:1000])
    np.testing.assert_array_equal(data.validation.images, sets[name].train[1000:])
    np.testing.assert_array_equal(data.test.images, sets[name].test)
    assert data.validation.labels.tolist() == [row % count for row in range(1000, 1100)]
    assert data.test.framing == {"digits": DIGIT_FRAMING, "letters": LETTER_FRAMING}[name]


def test_nists_archive_is_read_in_place_and_nothing_is_written(sets, provide, cache):
    folder = provide(sets["letters"].published)
    folder.chmod(0o555)
    np.testing.assert_array_equal(load_dataset("letters").test.images, sets["letters"].test)
    assert [path.name for path in folder.iterdir()] == ["gzip.zip"]
    assert not cache.exists()


def test_a_set_is_shared_and_cannot_be_changed(sets, provide):
    provide(sets["digits"].gzipped)
    data = load_dataset("digits")
    assert local_dataset("digits") is data
    for array in (data.train.images, data.validation.labels, data.test[:3].images):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:-1000], "cut short"),
        (lambda content: gzip.decompress(content)[:-1], "cut short"),
        (lambda content: b"", "cut short"),
        (lambda content: content[:2] + bytes(99) + content[101:], "corrupt"),
        (lambda content: gzip.decompress(content)[::-1], "not an IDX file"),
        (lambda content: gzip.decompress(content)[:-9] + bytes(9), "wrong checksum"),
    ],
)
def test_a_broken_file_is_named(sets, provide, spoil, message):
    files = sets["digits"].gzipped
    provide(files | {IMAGES: spoil(files[IMAGES])})
    with pytest.raises(InputError, match=f"{IMAGES} .*{message}"):
        load_dataset("digits")


def test_a_cut_archive_is_named(sets, provide):
    provide({"gzip.zip": sets["letters"].published["gzip.zip"][:5000]})
    with pytest.raises(InputError, match=r"gzip\.zip is cut short.*has 5,000"):
        load_dataset("letters")


def test_a_missing_file_is_named_and_does_not_stop_a_lesson(sets, provide):
    (provide(sets["digits"].gzipped) / IMAGES).unlink()
    with pytest.raises(InputError, match=f"Add {IMAGES}, or"):
        load_dataset("digits")
    with pytest.warns(UserWarning, match=f"Add {IMAGES}, or"):
        assert local_dataset("digits").name == "digits-starter"


def test_a_mistyped_folder_is_not_a_reason_to_download(provide, monkeypatch, tmp_path):
    monkeypatch.setenv("CNN_EXPLORABLE_DATA", str(tmp_path / "dtaa"))
    with pytest.raises(InputError, match="dtaa, which is not a folder"):
        load_dataset("letters")


def test_local_dataset_prefers_the_full_set_unless_told_not_to(sets, provide, monkeypatch):
    assert local_dataset("digits").name == "digits-starter"
    provide(sets["digits"].gzipped)
    assert local_dataset("digits").name == "digits"
    assert local_dataset("digits-starter").name == "digits-starter"
    monkeypatch.setenv("CNN_EXPLORABLE_STARTER", "1")
    assert local_dataset("digits").name == "digits-starter"
    assert load_dataset("digits").name == "digits"


@pytest.mark.parametrize("load", [load_dataset, local_dataset])
@pytest.mark.parametrize("name", ["MNIST!", None, ["digits"]])
def test_an_unknown_name_lists_the_known_ones(load, name):
    with pytest.raises(InputError, match="letters-starter"):
        load(name)


def test_loading_imports_neither_jax_nor_tensorflow_datasets():
    program = (
        "import sys; from cnn_explorable.data.catalogue import local_dataset;"
        "local_dataset('digits'); print({'jax', 'tensorflow_datasets'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
