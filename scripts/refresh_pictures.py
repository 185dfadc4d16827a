"""Photograph every widget in real JupyterLab, for the README and the docs. Needs Chromium."""

import io
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from browser.lab import draw, running_lab  # noqa: E402

WIDGETS = (
    *("Explorer", "Pad", "PixelGrid", "Convolution", "FilterGallery", "FeatureMaps"),
    *("PoolingComparison", "DenseLayers", "Softmax", "Saliency", "Teach"),
)
CALLS = {name: f"cx.{name}()" for name in WIDGETS} | {
    "Mistakes": 'cx.Mistakes(cx.pretrained("digits"))',
    "Collector": "cx.Collector()",
    "LineReader": "cx.LineReader()",
    "Builder": "cx.Builder(cx.digit_network())",
    "Trainer": 'await cx.Trainer(cx.digit_network(), cx.local_dataset("digits")).run()',
}
HANDWRITTEN_A = [
    [(0.24, 0.86), (0.36, 0.5), (0.5, 0.14), (0.63, 0.48), (0.74, 0.85)],
    [(0.28, 0.62), (0.5, 0.58), (0.72, 0.57)],
]

if __name__ == "__main__":
    os.environ["CNN_EXPLORABLE_STARTER"] = "1"  # no EMNIST image may be stored
    cells = [f"import cnn_explorable as cx\n{call}" for call in CALLS.values()]
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(Path(folder)) as lab,
        lab.notebook(cells, device_scale_factor=1.5) as page,
    ):
        for number, name in enumerate(CALLS):
            page.evaluate(
                "n => jupyterapp.shell.currentWidget.content.scrollToItem(n, 'start')", number
            )
            card = page.locator(f"[data-windowed-list-index='{number}'] .cx-card")
            if name == "Explorer":
                draw(card, HANDWRITTEN_A)
            page.wait_for_timeout(1500)
            image = Image.open(io.BytesIO(card.screenshot())).convert("RGB")
            image.save(ROOT / "docs/pictures" / f"{name}.png", optimize=True)
        print(*page.errors, sep="\n")
