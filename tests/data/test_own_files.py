import gzip
import struct

import ipywidgets
import numpy as np
import pytest
from PIL import ImageDraw
from samples import TINY
from sets import by_label, everything, fill_folder, idx_bytes, written

import cnn_explorable as cx
from cnn_explorable.ink.image import to_image

DIGITS = cx.load_dataset("digits-starter").test[:60]
LETTERS = cx.load_dataset("letters-starter").test[:78]


def test_a_folder_gives_its_classes_and_passes_over_strays(tmp_path):
    root = fill_folder(tmp_path / "digits" / "digits", {"10": "L", "9": "T", "é": "X"})
    for stray in (".DS_Store", "9/._0.png", "9/Thumbs.db", "9/.ipynb_checkpoints/0.png", "9/a.txt"):
        (root / stray).parent.mkdir(exist_ok=True)
        (root / stray).write_text("no image")
    (root / "empty").mkdir()
    (root / "9" / "more").mkdir()
    written("T", 200).save(root / "9" / "more" / "BIG.JPG")
    data = cx.load_dataset(str(tmp_path / "digits"))
    assert data.train.classes == ("9", "10", "é")
    assert list(np.bincount(everything(data).labels)) == [5, 4, 4]
    assert "Passed over digits/9/a.txt." in repr(data)
    assert data.name != "digits"


def test_train_and_test_folders_stay_apart(tmp_path):
    fill_folder(tmp_path / "training", {"a": "L", "b": "T"}, count=7)
    fill_folder(tmp_path / "Test", {"b": "X"}, count=3)
    data = cx.load_dataset(tmp_path)
    assert (len(data.train), len(data.validation), list(data.test.labels)) == (12, 2, [1] * 3)


def test_every_unreadable_image_is_named(tmp_path):
    fill_folder(tmp_path, {"a": "L", "b": "T"})
    (tmp_path / "a" / "cut.png").write_bytes((tmp_path / "a" / "0.png").read_bytes()[:60])
    (tmp_path / "b" / "drawn.svg").write_text("<svg/>")
    written("L", 48, "white").save(tmp_path / "b" / "blank.png")
    named = r"(?s)3 of 11 .*cut\.png.*blank\.png.*drawn\.svg"
    with pytest.raises(cx.InputError, match=named):
        cx.load_dataset(tmp_path)
    with pytest.warns(UserWarning, match=named):
        data = cx.load_dataset(tmp_path, skip_unreadable=True)
    assert list(np.bincount(everything(data).labels)) == [4, 4]


@pytest.mark.parametrize("side", [40, 150, 600])
def test_writing_is_framed_as_read_would_frame_it(side):
    clean, light, specked = (
        written("L", side),
        written("T", side, "white", "green"),
        written("X", 300),
    )
    ImageDraw.Draw(specked).ellipse([10, 280, 12, 282], "black")
    data = cx.load_dataset([clean, light, specked], [0, 1, 2])
    for image, picture in zip(data.train.images, (clean, light, specked), strict=True):
        assert (
            np.corrcoef(image.ravel(), to_image(picture, data.train.framing).ravel())[0, 1] > 0.85
        )


@pytest.mark.parametrize("trouble", ["uneven light", "a shadow", "a ruling"])
def test_what_is_not_ink_stays_out_of_the_image(trouble):
    page = np.asarray(written("T", 200, "black").convert("L"), float)
    y, x = np.indices(page.shape)
    light = {
        "uneven light": 0.5 + x / 400,
        "a shadow": 1 - 0.4 * np.exp(-((x - 60) ** 2 + (y - 130) ** 2) / 900),
        "a ruling": np.where(y == 180, 0.6, 1),
    }[trouble]
    clean, troubled = cx.load_dataset([page, page * light], [0, 1], framing="writing").train.images
    assert np.corrcoef(clean.ravel(), troubled.ravel())[0, 1] > 0.85


def test_the_widgets_take_a_folder_and_keep_its_names_as_text(tmp_path):
    fill_folder(tmp_path, {"0": "L", "1": "T", "2": "X"})
    classes = ("<img src=x onerror=alert(1)>", "=SUM(A1)", "七 ж")
    data = cx.load_dataset(tmp_path, classes=classes)
    network = cx.Network([*TINY[:-1], cx.Dense(3)], classes)
    explorer, mistakes = cx.Explorer(network, data=data), cx.Mistakes(network, data=data)
    explorer.pick(label=classes[0])
    mistakes.view = "classes"
    trainer = cx.Trainer(network, data)
    assert trainer.settings.recipe.epochs == 375  # of one step each
    shown = [explorer, mistakes, trainer]
    for widget in shown:
        shown += getattr(widget, "children", ())
    pages = [widget.value for widget in shown if isinstance(widget, ipywidgets.HTML)]
    assert "&lt;img src=x" in str(pages)
    assert "<img src=x" not in str(pages)
    assert len(mistakes.confusions.labels) == 3


def write_idx(folder, images_name, labels_name, images, labels):
    for name, array in ((images_name, images), (labels_name, labels)):
        content = idx_bytes(array)
        (folder / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)


@pytest.mark.parametrize(
    "names",
    [
        ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"),
        ("train-images.idx3-ubyte", "train-labels-idx1-ubyte.gz"),
        ("my_images", "my_labels"),
    ],
)
def test_either_idx_file_or_their_folder_gives_the_set(names, tmp_path):
    write_idx(tmp_path, *names, DIGITS.images, DIGITS.labels)
    paths = [tmp_path / name for name in names]
    for arguments in (paths, paths[:1], paths[1:], [tmp_path]):
        assert by_label(everything(cx.load_dataset(*arguments))) == by_label(DIGITS)


def test_an_idx_folder_keeps_its_test_images(tmp_path):
    for name, part in (("train", DIGITS[:50]), ("t10k", DIGITS[50:])):
        write_idx(tmp_path, f"{name}-images.gz", f"{name}-labels.gz", part.images, part.labels)
    data = cx.load_dataset(tmp_path)
    assert (data.test.images == DIGITS.images[50:]).all()
    assert (len(data.train), len(data.validation)) == (40, 10)
    write_idx(tmp_path, "other-images", "other-labels", DIGITS.images, DIGITS.labels)
    with pytest.raises(cx.InputError, match=r"more than one data set.*other-images"):
        cx.load_dataset(tmp_path)


@pytest.mark.parametrize("name", ["emnist-letters-test", "renamed"])
def test_emnist_letters_stand_upright_under_their_names(name, tmp_path):
    stored = LETTERS.images.swapaxes(1, 2), LETTERS.labels + 1
    write_idx(tmp_path, f"{name}-images.gz", f"{name}-labels.gz", *stored)
    assert by_label(everything(cx.load_dataset(tmp_path))) == by_label(LETTERS)


def test_an_emnist_copy_that_was_turned_already_is_not_turned_back(tmp_path):
    write_idx(tmp_path, "emnist-images", "emnist-labels", LETTERS.images, LETTERS.labels + 1)
    assert by_label(everything(cx.load_dataset(tmp_path))) == by_label(LETTERS)


def test_emnists_name_decides_where_its_images_cannot(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(3, 28, 28), dtype=np.uint8)
    write_idx(tmp_path, "emnist-balanced-images", "emnist-balanced-labels", noise, np.r_[1, 10, 46])
    upright = cx.Examples(noise.swapaxes(1, 2), [0, 1, 2], "1At")
    assert by_label(everything(cx.load_dataset(tmp_path))) == by_label(upright)


GOOD = idx_bytes(DIGITS.images)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD[:-1], "a-images is .*cut short"),
        (GOOD + b"x", "a-images is .*damaged"),
        (gzip.compress(GOOD)[:-99], "a-images is cut short"),
        (idx_bytes(DIGITS.images[:9]), r"holds \(9, 28, 28\) and a-labels holds \(60,\)"),
        (struct.pack(">4B3I", 0, 0, 8, 3, 2**32 - 1, 28, 28), "over the limit"),
        (b"\0\0\0\x18ftypheic", "not an IDX file"),
        (b"PK\3\4\x14\0", "a-images is cut short or corrupt"),
    ],
    ids=range(7),
)
def test_a_bad_idx_file_is_named(content, message, tmp_path):
    write_idx(tmp_path, "a-images", "a-labels", DIGITS.images, DIGITS.labels)
    (tmp_path / "a-images").write_bytes(content)
    with pytest.raises(cx.InputError, match=message):
        cx.load_dataset(tmp_path / "a-images")


def test_what_is_missing_is_named(tmp_path):
    (tmp_path / "train.csv").touch()
    (tmp_path / "pixels").write_bytes(GOOD)
    for name, message in {
        "": r"train\.csv is empty",
        "pixels": "Give both",
        "absent.csv": r"no file, folder or data set called .*absent\.csv",
    }.items():
        with pytest.raises(cx.InputError, match=message):
            cx.load_dataset(tmp_path / name)
