"""One small set, kept in the many ways in which published ones are."""

import base64
import gzip
import io
import json
import shutil
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from PIL import Image, ImageDraw, ImageFilter
from sets import by_label, everything, fill_folder, written

import cnn_explorable as cx
from cnn_explorable import cli

_DIGITS = cx.load_dataset("digits-starter").test
SET = _DIGITS[_DIGITS.labels < 3][:45]
X, Y = SET.images, SET.labels
NAMES = np.array(["cat", "cow", "red_fox"])
FLAT = X.reshape(len(X), -1)
TRAIN, TEST = slice(0, 33), slice(33, None)


def png(image):
    Image.fromarray(image).save(file := io.BytesIO(), "png")
    return file.getvalue()


def put(root, path_of, rows=slice(None)):
    for row in range(len(X))[rows]:
        (path := root / path_of(row, NAMES[Y[row]])).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png(X[row]))


def table(path, rows, header=None, separator=","):
    lines = [header] * bool(header) + list(rows)
    path.write_text("\n".join(separator.join(map(str, line)) for line in lines))
    return path


def assert_is_the_set(data, names=NAMES, test=None):
    assert by_label(everything(data)) == by_label(cx.Examples(X, Y, map(str, names)))
    if test:
        assert by_label(data.test) == by_label(cx.Examples(X[test], Y[test], map(str, names)))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set", "test_set"),
        ("all/seg_train/seg_train", "all/seg_test/seg_test"),
        ("Entrenamiento", "Prueba"),
        ("TrainImages", "TEST"),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_folders_of_splits_are_known_by_their_structure(train, test, zipped, tmp_path):
    root = tmp_path / "set"
    put(root, lambda row, name: f"{train}/{name}/{row}.png", TRAIN)
    put(root, lambda row, name: f"{test}/{name.title()}/{row}.png", TEST)
    put(root, lambda row, _: f"{train.rpartition('seg_train/')[0][:4]}seg_pred/{row}.png", slice(2))
    data = cx.load_dataset(shutil.make_archive(root, "zip", root) if zipped else root)
    assert_is_the_set(data, test=TEST)
    assert "3 classes: cat, cow, red_fox" in repr(data)


def test_three_splits(tmp_path):
    for name, rows in {"train": slice(24), "dev": slice(24, 33), "test": TEST}.items():
        put(tmp_path / name, lambda row, label: f"{label}/{row}.png", rows)
    data = cx.load_dataset(tmp_path)
    assert_is_the_set(data, test=TEST)
    assert len(data.validation) == 9


@pytest.mark.parametrize(
    "path_of",
    [
        lambda row, name: f"{name}/{['indoors', 'outdoors'][row % 2]}/{row}.png",
        lambda row, name: f"{['Ann', 'Bo', 'Cy', 'Di', 'Ed'][row % 5]}/{name}/{row}.png",
        lambda row, name: f"{name}/{'train' if row < 33 else 'test'}/{row}.png",
        lambda row, name: f"{name}/{name}/{row}.png",
        lambda row, name: f"{name}.{row}.png",
        lambda row, name: f"train/{name}_{row:03} (1).png",
    ],
)
def test_the_classes_wherever_they_lie(path_of, tmp_path):
    put(tmp_path, path_of)
    assert_is_the_set(cx.load_dataset(tmp_path))


def test_it_asks_where_either_folders_could_be_the_classes(tmp_path):
    for outer in ("cat", "dog"):
        fill_folder(tmp_path / outer, {"day": "L", "night": "L"}, count=2)
    with pytest.raises(cx.InputError, match=r"cat, dog, or the day, night.*classes="):
        cx.load_dataset(tmp_path)
    assert cx.load_dataset(tmp_path, classes=["day", "night"]).classes == ("day", "night")


@pytest.mark.parametrize(
    "names", [("Sample001", "Sample002"), ("predator", "train"), ("bus", "train")]
)
def test_classes_may_have_names_like_those_of_splits(names, tmp_path):
    fill_folder(tmp_path, dict(zip(names, "LT", strict=True)))
    assert cx.load_dataset(tmp_path).classes == names


def test_a_cameras_names_are_no_labels(tmp_path):
    put(tmp_path, lambda row, _: f"{['IMG', 'DSC'][row % 2]}_{row}.png")
    with pytest.raises(cx.InputError, match="no sub-folder of images"):
        cx.load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("header", "line"),
    [
        (["image", "label"], lambda row: [f"Img/{row:02}x.png", NAMES[Y[row]]]),
        (None, lambda row: [NAMES[Y[row]], f"{row:02}X.PNG"]),
        (["", "id", "breed"], lambda row: [row, f"{row:02}x", NAMES[Y[row]]]),
        (["file", *NAMES], lambda row: [f"Img\\{row:02}x.png", *np.eye(3, dtype=int)[Y[row]]]),
    ],
)
def test_images_with_a_table_of_their_names(header, line, tmp_path):
    put(tmp_path, lambda row, _: f"Img/{row:02}x.png")
    path = table(tmp_path / "labels.csv", map(line, range(len(X))), header, ";")
    for source in (tmp_path, path):
        assert_is_the_set(cx.load_dataset(source))
    (tmp_path / "Img" / "07x.png").unlink()
    with pytest.raises(cx.InputError, match=r"(?i)07x.*no such image"):
        cx.load_dataset(tmp_path)


def test_numpy_files(tmp_path):
    np.savez(tmp_path / "a.npz", x_test=X[TEST], x_train=X[TRAIN], y_train=Y[TRAIN], y_test=Y[TEST])
    assert_is_the_set(cx.load_dataset(tmp_path / "a.npz"), "012", TEST)
    np.savez_compressed(tmp_path / "b.npz", FLAT / 127.5 - 1, np.eye(3)[Y], NAMES)
    assert_is_the_set(cx.load_dataset(tmp_path / "b.npz"))
    (folder := tmp_path / "quick").mkdir()
    for label, name in enumerate(NAMES):
        np.save(folder / f"full_numpy_bitmap_{name}.npy", FLAT[label == Y, None])
    assert_is_the_set(cx.load_dataset(folder))
    np.savez(tmp_path / "c.npz", x=np.array([{}]))
    with pytest.raises(cx.InputError, match="pickled"):
        cx.load_dataset(tmp_path / "c.npz")


def test_parquet(tmp_path):
    about = {"huggingface": json.dumps({"info": {"features": {"label": {"names": [*NAMES]}}}})}
    for name, rows in {"train": TRAIN, "test": TEST}.items():
        images = [{"bytes": png(image), "path": None} for image in X[rows]]
        made = pa.table({"image": images, "label": Y[rows]}, metadata=about)
        pq.write_table(made, tmp_path / f"{name}-00000-of-00001-{rows.start}f.parquet")
    assert_is_the_set(cx.load_dataset(tmp_path), test=TEST)
    for columns in ({f"p{n}": own for n, own in enumerate(FLAT.T)}, {"pixels": FLAT.tolist()}):
        pq.write_table(pa.table(columns | {"class": NAMES[Y]}), tmp_path / "a.parquet")
        assert_is_the_set(cx.load_dataset(tmp_path / "a.parquet"))


PIXELS = [f"pixel{n}" for n in range(784)]
HOT = np.eye(3, dtype=int)[Y]


@pytest.mark.parametrize(
    ("rows", "header", "names"),
    [
        (np.c_[Y, (FLAT / 127.5 - 1).round(4)], None, "012"),
        (np.c_[FLAT, HOT], None, "012"),
        (np.c_[HOT, FLAT], ["label_0", "label_1", "label_2", *PIXELS], "012"),
        (np.c_[FLAT, HOT], [*PIXELS, *(f"is_{name}" for name in NAMES)], NAMES),
    ],
)
def test_other_ranges_and_one_hot_columns(rows, header, names, tmp_path):
    assert_is_the_set(cx.load_dataset(table(tmp_path / "a.csv", rows, header)), names)


def test_a_folder_with_a_train_and_a_test_table(tmp_path):
    table(tmp_path / "mnist_train.csv", np.c_[Y, FLAT][TRAIN])
    table(tmp_path / "mnist_test.csv", np.c_[Y, FLAT][TEST])
    assert_is_the_set(cx.load_dataset(tmp_path), "012", TEST)
    table(tmp_path / "mnist_train.csv", np.c_[Y, FLAT])
    table(tmp_path / "mnist_test.csv", FLAT, PIXELS)
    table(tmp_path / "sample_submission.csv", [["ImageId", "Label"], [1, 0]])
    assert_is_the_set(data := cx.load_dataset(tmp_path), "012")
    assert "Passed over mnist_test.csv" in repr(data)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("kind", ["speck", "scanned", "sorted"])
def test_the_label_of_a_table_without_a_header_is_never_a_pixel(kind, last, tmp_path):
    rows = np.sort(np.resize(np.arange(len(X)), 700)) if kind == "sorted" else np.arange(len(X))
    pixels, labels = FLAT[rows], (np.arange(700) // 600 if kind == "sorted" else Y)
    pixels[3, [0, -1]] = 1
    if kind == "scanned":
        pixels = 240 - pixels // 2 + np.random.default_rng(0).integers(0, 9, pixels.shape)
    path = table(tmp_path / "a.csv", np.c_[pixels, labels] if last else np.c_[labels, pixels])
    assert sorted(everything(cx.load_dataset(path)).labels) == sorted(labels)


def test_it_asks_where_both_ends_look_like_labels(tmp_path):
    with pytest.raises(cx.InputError, match="first column or in its last"):
        cx.load_dataset(table(tmp_path / "a.csv", np.c_[Y + 1, FLAT[:, 1:], 3 - Y]))


@pytest.mark.parametrize(("paper", "ink"), [(120, 0), (120, 60), (140, 255), (250, 20), (60, 200)])
def test_ink_on_paper_of_any_grey_becomes_light_on_black(paper, ink):
    data = cx.load_dataset(np.rint(paper + (ink - paper) * (X / 255)).astype(np.uint8), Y)
    ours = everything(data).images.astype(float)
    plain = everything(cx.load_dataset(X, Y)).images
    assert np.abs(ours - plain).max() < 25
    assert ours[plain == 0].max() == 0


def hand(fingers, rng):
    """A shaded palm with thin fingers, before a pale wall."""
    mask, (x, y) = Image.new("L", (100, 100)), rng.integers(42, 58, 2).tolist()
    ImageDraw.Draw(mask).ellipse([x - 13, y, x + 13, y + 30], 255)
    for finger in range(fingers):
        ImageDraw.Draw(mask).line([x, y + 12, x - 34 + 17 * finger, y - 38], 255, 7)
    light = np.linspace(0.75, 1, 100)[:, None, None] + rng.normal(0, 0.01, (100, 100, 1))
    skin, wall = (Image.fromarray(np.uint8(light * c)) for c in ((205, 150, 120), (215, 215, 220)))
    return Image.composite(skin, wall, mask.filter(ImageFilter.GaussianBlur(1)))


def test_photographs_keep_their_colour_and_size_unless_a_shape_is_given():
    rng = np.random.default_rng(0)
    hands, labels = [hand(2 + 3 * (n % 2), rng) for n in range(8)], np.arange(8) % 2
    data = cx.load_dataset(hands, labels)
    assert (data.input_shape, data.train.framing.kind) == ((64, 64, 3), "scenes")
    small = [np.asarray(picture.resize((20, 20))) for picture in hands]
    assert by_label(everything(cx.load_dataset(small, labels, framing="scenes"))) == by_label(
        cx.Examples(small, labels, "01")
    )
    assert cx.load_dataset(hands, labels, shape=(28, 28, 1)).train.images.shape[1:] == (28, 28)
    with pytest.raises(cx.InputError, match=r"shape cannot be \(65, 65, 3\)"):
        cx.load_dataset(hands, labels, shape=(65, 65, 3))


def test_writing_in_colour_is_grey_unless_a_shape_keeps_its_colours():
    tinted = X[..., None] * np.eye(3, dtype=np.uint8)[Y][:, None, None]
    assert "Turned grey; shape=(28, 28, 3)" in repr(cx.load_dataset(tinted, Y))
    data = cx.load_dataset(tinted, Y, shape=(28, 28, 3))
    assert by_label(everything(data)) == by_label(cx.Examples(tinted, Y, "012"))
    assert not data.train.are_photographs
    notes = [written(letter, 200, "navy", "khaki") for letter in "LT"]
    assert cx.load_dataset(notes, ["L", "T"], shape=(40, 40)).train.images.max() == 255


def test_evaluate_takes_folders_in_the_other_case(tmp_path, capsys):
    fill_folder(tmp_path, {"l": "L", "t": "T", "x": "X"})
    assert cli.main(["evaluate", "letters", "--data", str(tmp_path)]) == 0
    assert capsys.readouterr().out.count("100.00% of") == 3


def test_what_is_no_data_is_named_in_words(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"x": FLAT})
    files = {
        "a.csv": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        "train-images-idx3-ubyte.gz": (b"<!DOCTYPE html>\n<html>", "web page"),
        "b.csv.gz": (gzip.compress(b"<html>"), "web page"),
        "a.mat": ((tmp_path / "a.mat").read_bytes(), "MATLAB"),
        "a.bin": (b"7," * 99 + bytes(range(256)), "no kind that can be read"),
    }
    for name, (content, words) in files.items():
        (folder := tmp_path / f"for {name}").mkdir()
        (folder / name).write_bytes(content)
        for source in (folder / name, folder)[: 1 + (name != "a.bin")]:
            with pytest.raises(cx.InputError, match=words):
                cx.load_dataset(source)


def test_an_archive_that_would_unpack_too_far_is_refused_unopened(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cat/0.png", b"x")
        archive.getinfo("cat/0.png").file_size = 10**9
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(cx.InputError, match=r"would unpack to 1\.0 GB"):
        cx.load_dataset(tmp_path / "a.zip")


def test_read_takes_open_files_data_urls_and_batches_of_one():
    network, content = cx.pretrained("digits"), png(X[0])
    url, file = f"data:image/png;base64,{base64.b64encode(content).decode()}", io.BytesIO(content)
    for source in (url, file, file, FLAT[0], FLAT[:1], X[:1], X[:1, ..., None], X[:1, None]):
        for frame in (True, False):
            found, expected = (network.read(each, frame=frame).image for each in (source, X[0]))
            np.testing.assert_array_equal(found, expected)
    file.close()
    for source in (file, io.StringIO("7"), url[:-3]):
        with pytest.raises(cx.InputError, match="cannot be read"):
            network.read(source)
