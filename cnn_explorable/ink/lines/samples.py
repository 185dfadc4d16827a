"""Lines in the project's own handwriting, and a made-up photo of a receipt."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from cnn_explorable.ink.distortion import distort
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import forms
from cnn_explorable.ink.pen import paint_strokes

_LINE_PITCH = 1.7
_CREAM, _NAVY = (246, 242, 230), (28, 42, 110)
_BARE_ONE = Drawing([np.linspace((0.52, 0.15), (0.48, 0.85), 20)])
_SIGNS = {
    ".": [(0, 0.97)],
    ",": [(0.1, 0.88), (0.08, 1.05), (0, 1.2)],
    "-": [(0, 0.54), (0.45, 0.52)],
}
# The top and the bottom of small letters; capitals and digits run from 0 to 1.
_SMALL = {"acemnorsuvwxz": (0.42, 1), "gpqy": (0.42, 1.4), "i": (0.15, 1), "j": (0.15, 1.4)}


def write_lines(text: str, seed: int | None = None, gap: float = 0.25) -> Drawing:
    """`text` as pen strokes, with capitals 1 tall: neatly or, given a seed, in a random hand.

    It may hold 0-9, A-Z, a-z, points, commas, minus signs, spaces and new lines.
    """
    rng = None if seed is None else np.random.default_rng(seed)
    strokes = []
    for row, line in enumerate(text.splitlines()):
        x = 0.0
        for character in line:
            if character == " ":
                x += 0.75
                continue
            if character in _SIGNS:
                placed = [np.array(_SIGNS[character], float)]
            else:
                neat = _BARE_ONE if character == "1" else forms(character)[0]
                placed = on_the_line(
                    Drawing(distort(neat.strokes, rng)) if rng else neat, character
                )
            strokes += [stroke + np.array([x, row * _LINE_PITCH]) for stroke in placed]
            x += np.concatenate(placed)[:, 0].max() + gap
    return Drawing(strokes)


def on_the_line(shape: Drawing, character: str) -> list[np.ndarray]:
    """A character's strokes at their size and height on a line, starting at x = 0."""
    top, bottom = next((span for group, span in _SMALL.items() if character in group), (0, 1))
    points = np.concatenate(shape.strokes)
    scale = (bottom - top) / np.ptp(points[:, 1])
    return [(stroke - points.min(axis=0)) * scale + (0, top) for stroke in shape.strokes]


def photograph(
    drawing: Drawing,
    size: int = 48,
    pen: float = 0.075,
    tilt: float = 0,
    ruled: bool = False,
    side: float = 1.6,
) -> Image.Image:
    """What `write_lines` wrote, `size` pixels tall, in blue on grainy and unevenly lit paper.

    `pen`, and the margin at each `side`, are in heights of a capital; `tilt` is in degrees.
    """
    points = np.concatenate(drawing.strokes)
    corner = points.min(axis=0) - (side, 1)
    width, height = (2 * size * (points.max(axis=0) + np.array([side, 1]) - corner)).astype(int)
    margin = int(abs(np.sin(np.radians(tilt))) * width / 2)
    paper = Image.new("RGB", (width, height + 2 * margin), _CREAM)
    canvas, corner = ImageDraw.Draw(paper), corner - (0, margin / 2 / size)
    for y in np.arange(1.06 - 3 * _LINE_PITCH, points.max() + 5, _LINE_PITCH) if ruled else []:
        level = (y - corner[1]) * 2 * size
        canvas.line((0, level, width, level), (168, 190, 220), max(size // 16, 2))
    for stroke in drawing.strokes:
        path, radius = (stroke - corner) * 2 * size, pen * size * (1.3 if len(stroke) == 1 else 1)
        paint_strokes(paper, [path], radius, _NAVY)
    paper = paper.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=_CREAM)
    sharp = np.asarray(paper.reduce(2).filter(ImageFilter.GaussianBlur(0.6)))
    rows, columns, _ = sharp.shape
    light = 1 - 0.12 * np.linspace(0, 1, rows)[:, None] - 0.2 * np.linspace(0, 1, columns) ** 2
    grain = np.random.default_rng(0).normal(0, 2.5, (rows, columns))
    return Image.fromarray((sharp * light[..., None] + grain[..., None]).clip(0, 255).astype("u1"))


def sample_receipt() -> Image.Image:
    """A made-up photo of 12.50, 3.75, 48.20, -6.00 and 109.95, in which two zeros touch."""
    strokes = []
    for row, price in enumerate(["12.50", "3.75", "48.20", "-6.00", "109.95"]):
        line = list(write_lines(price, None if price == "-6.00" else row, gap=0.3).strokes)
        if price == "-6.00":
            line[-1] = line[-1] - (0.24, 0)
        right = np.concatenate(line)[:, 0].max()
        strokes += [stroke + np.array([-right, row * _LINE_PITCH]) for stroke in line]
    return photograph(Drawing(strokes), tilt=2, ruled=True, side=4.5)
