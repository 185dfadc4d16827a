import io

import numpy as np
from PIL import Image

from cnn_explorable.pictures.png import bundle


def test_a_stored_picture_keeps_the_colours_of_flat_areas():
    pixels = np.full((30, 256, 3), 255, np.uint8)
    pixels[:10] = 245, 245, 242
    pixels[-1] = np.arange(256)[:, None]  # every grey, as at the edges of text
    stored = Image.open(io.BytesIO(bundle(Image.fromarray(pixels))[0]["image/png"]))
    assert stored.mode == "P"
    kept = np.asarray(stored.convert("RGB"), int)
    assert np.array_equal(kept[:-1], pixels[:-1])
    assert abs(kept - pixels).max() <= 3
