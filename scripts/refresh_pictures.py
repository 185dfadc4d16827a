"""Photograph every widget in real JupyterLab, and film the README's drawing. Needs Chromium."""

import io
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.interpolate import CubicSpline

from cnn_explorable.pictures.png import in_palette

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from browser.lab import card_in, draw, place, press, running_lab  # noqa: E402

WIDGETS = (
    *("Explorer", "Pad", "PixelGrid", "Convolution", "FilterGallery", "FeatureMaps"),
    *("PoolingComparison", "DenseLayers", "Softmax", "Saliency", "Teach"),
)
FOR_DIGITS = ("Mistakes", "Backprop", "Adversary", "Embedding")
CALLS = {name: f"cx.{name}()" for name in WIDGETS} | {
    **{name: f'cx.{name}(cx.pretrained("digits"))' for name in FOR_DIGITS},
    "Collector": "cx.Collector()",
    "LineReader": "cx.LineReader()",
    "Builder": "cx.Builder(cx.digit_network())",
    "Trainer": 'await cx.Trainer(cx.digit_network(), cx.local_dataset("digits")).run()',
}
HANDWRITTEN_A = [
    [(0.24, 0.86), (0.36, 0.5), (0.5, 0.14), (0.63, 0.48), (0.74, 0.85)],
    [(0.28, 0.62), (0.5, 0.58), (0.72, 0.57)],
]

HANDWRITTEN_3 = [
    *((0.3, 0.24), (0.42, 0.15), (0.6, 0.16), (0.67, 0.29), (0.58, 0.42), (0.44, 0.48)),
    *((0.61, 0.51), (0.71, 0.65), (0.65, 0.81), (0.46, 0.87), (0.28, 0.78)),
]


def photograph(card) -> Image.Image:
    return Image.open(io.BytesIO(card.screenshot())).convert("RGB")


def film(card, path: Path) -> None:
    """A 3 is drawn, and then the pointer visits two maps."""
    page, paper = card.page, card.locator(".cx-paper canvas")
    frames: list[tuple[Image.Image, int]] = []

    def frame(milliseconds: int) -> None:
        page.wait_for_timeout(300)
        frames.append((photograph(card), milliseconds))

    press(card, "Clear")
    frame(500)
    curve = CubicSpline(np.linspace(0, 1, len(HANDWRITTEN_3)), HANDWRITTEN_3)
    page.mouse.move(*place(paper, *HANDWRITTEN_3[0]))
    page.mouse.down()
    for points in np.split(curve(np.linspace(0, 1, 72)), 24):
        for point in points:
            page.mouse.move(*place(paper, *point))
        frame(130)
    page.mouse.up()
    frame(1500)
    for shares in ((0.29, 0.32), (0.53, 0.3)):
        page.mouse.move(*place(card.locator(".cx-pointer").first, *shares))
        frame(2200)
    images, times = zip(*frames, strict=True)
    strip, (width, height) = in_palette(Image.fromarray(np.vstack(images))), images[0].size
    first, *others = (strip.crop((0, y, width, y + height)) for y in range(0, strip.height, height))
    first.save(path, save_all=True, append_images=others, duration=times, loop=0)


if __name__ == "__main__":
    os.environ["CNN_EXPLORABLE_STARTER"] = "1"  # no EMNIST image may be stored
    cells = [f"import cnn_explorable as cx\n{call}" for call in CALLS.values()]
    laptop = {"width": 1360, "height": 1500}  # on which a card is 928 wide
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
        with lab.notebook(cells, viewport=laptop, device_scale_factor=1.5) as page:
            for number, name in enumerate(CALLS):
                card = card_in(page, number)
                if name == "Explorer":
                    draw(card, HANDWRITTEN_A)
                page.wait_for_timeout(1500)
                photograph(card).save(ROOT / "docs/pictures" / f"{name}.png", optimize=True)
            print(*page.errors, sep="\n")
        digits = ['import cnn_explorable as cx\ncx.Explorer(cx.pretrained("digits"))']
        with lab.notebook(digits, viewport=laptop) as page:
            film(card_in(page, 0), ROOT / "docs/pictures/drawing.gif")
