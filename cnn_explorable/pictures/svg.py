"""Paints a picture's overlay as SVG. On the canvas, each move would resend the maps beneath."""

import base64
import html
from collections.abc import Sequence

from cnn_explorable.pictures.colours import CARD, dark_colour
from cnn_explorable.pictures.marks import (
    Box,
    Cells,
    Curve,
    Dots,
    Line,
    Outline,
    OverlayMark,
    Picture,
    Point,
    Rect,
    Text,
    Veil,
)
from cnn_explorable.pictures.png import png_bytes

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def overlay_svg(picture: Picture, dark: bool) -> str:
    shapes = "".join(_shape(mark, dark) for mark in picture.overlay)
    box = f"0 0 {picture.width} {picture.height}"
    return f'<svg viewBox="{box}" fill="none" aria-hidden="true">{shapes}</svg>'


def _shape(mark: OverlayMark, dark: bool) -> str:
    if isinstance(mark, Cells):
        content = base64.b64encode(png_bytes(mark.image(dark))).decode()
        source = f'href="data:image/png;base64,{content}"'
        return f'<image {_place(mark.rect)} preserveAspectRatio="none" {source}/>'
    colour = CARD if isinstance(mark, Veil) else mark.colour
    colour = dark_colour(colour) if dark else colour
    fill, stroke = f'fill="{colour}"', f'stroke="{colour}" stroke-width='
    match mark:
        case Text(x, y, text, size, _, align, bold):
            look = f'font-size="{size}" font-weight="{600 if bold else 400}" {fill}'
            place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{_ANCHORS[align]}"'
            return f"<text {place} {look}>{html.escape(text)}</text>"
        case Box(rect):
            return f"<rect {_place(rect)} {fill}/>"
        case Outline(rect, _, width):
            return f'<rect {_place(rect.grown(width / 2))} {stroke}"{width}"/>'
        case Line(points, _, width):
            return f'<path d="M{_path(points)}" {stroke}"{width}"/>'
        case Curve(controls, _, width):
            return f'<path d="M{_path(controls[:1])}C{_path(controls[1:])}" {stroke}"{width:.1f}"/>'
        case Dots(points, radius, _, 0):  # as lines of no length, whose ends are round
            places = "".join(f"M{_path([point])}h0" for point in points)
            return f'<path d="{places}" {stroke}"{2 * radius:.1f}"/>'
        case Dots(points, radius, _, ring):
            look = f'r="{radius:g}" {stroke}"{ring}"'
            return "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" {look}/>' for x, y in points)
        case Veil(rect, holes, opacity):
            edges = "".join(
                "M{0:.4g} {1:.4g}h{2:.4g}v{3:.4g}h-{2:.4g}z".format(*r) for r in (rect, *holes)
            )
            return f'<path d="{edges}" {fill} fill-rule="evenodd" opacity="{opacity}"/>'


def _place(rect: Rect) -> str:
    return 'x="{:g}" y="{:g}" width="{:g}" height="{:g}"'.format(*rect)


def _path(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.4g} {y:.4g}" for x, y in points)
