"""Every route by which pixels come in gives them the same meaning."""

import numpy as np
import pytest
from PIL import Image
from sets import everything

import cnn_explorable as cx

NETWORK, DIGITS = cx.pretrained("digits"), cx.load_dataset("digits-starter").test[:10]
INK = DIGITS.images / DIGITS.images.max(axis=(1, 2), keepdims=True)
RANGES = {  # the value of full ink, and the type
    "booleans": (1, bool),
    "a mask of bytes": (1, np.uint8),
    "a mask of integers": (1, np.int64),
    "a mask of 16 bits": (1, np.uint16),
    "floats": (1, np.float32),
    "floats that overshoot": (1.1, float),
    "17 greys": (16, np.uint8),
    "17 greys as floats": (16, float),
    "bytes": (255, np.uint8),
    "integers": (255, np.int32),
    "floats to 255": (255, float),
    "12 bits": (4095, np.uint16),
    "16 bits": (65_535, np.uint16),
}


@pytest.mark.parametrize(("full", "dtype"), RANGES.values(), ids=RANGES)
def test_all_routes_agree(full, dtype):
    images = (INK * full if np.dtype(dtype).kind == "f" else np.rint(INK * full)).astype(dtype)
    ink = images / full
    loaded = everything(cx.load_dataset(images, DIGITS.labels))
    for found in (
        cx.Examples(images, DIGITS.labels, DIGITS.classes).images / 255,
        loaded.images[np.argsort(loaded.labels)] / 255,
        [NETWORK.read(image, frame=False).image for image in images],
        [image / cx.show(image, kind="ink").grids[0].scale for image in images],
    ):
        np.testing.assert_allclose(found, ink, atol=0.00201)
    np.testing.assert_allclose(NETWORK.predict(images), NETWORK.predict(ink), atol=1e-4)
    framed, expected = (NETWORK.read(each).image for each in (images[3], ink[3]))
    np.testing.assert_allclose(framed, expected, atol=0.02)


def test_a_mask_saved_as_a_picture_is_a_mask_too(tmp_path):
    mask = np.rint(INK[3]).astype(np.uint8)
    Image.fromarray(mask).save(path := tmp_path / "mask.png")
    for frame in (True, False):
        from_file, expected = (NETWORK.read(each, frame=frame).image for each in (path, mask > 0))
        np.testing.assert_array_equal(from_file, expected)
