"""Making small data sets as users have them, and comparing what was loaded."""

import struct

import numpy as np
from PIL import Image, ImageDraw

import cnn_explorable as cx

_STROKES = {
    "L": [[(3, 2), (3, 8), (7, 8)]],
    "T": [[(2, 2), (8, 2)], [(5, 2), (5, 8)]],
    "X": [[(2, 2), (8, 8)], [(8, 2), (2, 8)]],
}


def written(letter, side, ink="navy", paper="white", seed=0):
    rng, picture = np.random.default_rng(seed), Image.new("RGB", (side, side), paper)
    for stroke in _STROKES[letter]:
        points = (stroke + rng.normal(0, 0.2, (len(stroke), 2))) * side / 10
        ImageDraw.Draw(picture).line(points.ravel().tolist(), ink, max(side // 50, 2))
    return picture


def shape(rng, round_one):
    """A solid disc or triangle, of any size and anywhere, on yellow."""
    picture, (x, y, size) = Image.new("RGB", (90, 70), "yellow"), rng.integers(15, 30, 3).tolist()
    if round_one:
        ImageDraw.Draw(picture).ellipse([x, y, x + size, y + size], "red")
    else:
        ImageDraw.Draw(picture).polygon([x, y + size, x + size, y + size, x + size / 2, y], "blue")
    return picture


def fill_folder(root, letters, count=4, side=48):
    """`letters` maps each class's name to the letter that its images show."""
    for name, letter in letters.items():
        (root / name).mkdir(parents=True)
        for number in range(count):
            written(letter, side, seed=number).save(root / name / f"{number}.png")
    return root


def idx_bytes(array):
    header = struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def everything(data):
    parts = (data.train, data.validation, data.test)
    images, labels = zip(*((part.images, part.labels) for part in parts), strict=True)
    return cx.Examples(np.concatenate(images), np.concatenate(labels), data.train.classes)


def by_label(examples):
    pairs = zip(examples.labels, examples.images, strict=True)
    return sorted((examples.classes[label], image.tobytes()) for label, image in pairs)
