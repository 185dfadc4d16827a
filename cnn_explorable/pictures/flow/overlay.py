"""What lies over the flow: the lines, the outlines, and the veil that dims everything else."""

from collections.abc import Sequence

from cnn_explorable.explain.cells import INPUT, Cell, Region, regions_ahead, regions_behind
from cnn_explorable.explain.connections import Link
from cnn_explorable.pictures.colours import CARD, GREEN, MUTED
from cnn_explorable.pictures.flow.column import Column
from cnn_explorable.pictures.flow.enlargement import Enlargement
from cnn_explorable.pictures.flow.layout import PAD, Flow, map_cell
from cnn_explorable.pictures.flow.panels import Scene
from cnn_explorable.pictures.marks import Curve, Dots, Outline, OverlayMark, Point, Rect, Veil
from cnn_explorable.pictures.sections import highlight, outlines_around

_HIDDEN = 0.93


def flow_overlay(
    flow: Flow, scene: Scene, cell: Cell, links: list[Link], dimming: float
) -> list[OverlayMark]:
    """Lines for `links`, which start at `cell`. The rest fades by `dimming`, from 0 to 1."""
    ends = dict.fromkeys([cell, *(link.part for link in links)])
    tiles = {end: tile for end in ends if end.layer != INPUT and (tile := flow.tile_of(end))}
    fed = _fed(flow, cell) if cell.layer == INPUT else []
    holes = [rect for rects in fed for rect in rects]
    whole = dict.fromkeys(tiles.values())
    holes += [tile for tile in whole if not any(_inside(hole, tile) for hole in holes)]
    marks: list[OverlayMark] = [
        Veil(column.body.grown(1), [hole for hole in holes if _inside(hole, column.body)], dimming)
        for column in flow.columns[:-1]
    ]
    marks += [Outline(rect, GREEN, 1) for rects in fed[:1] for rect in rects]
    patches = _patches(flow, [cell, *{link.whole: None for link in links}], links)
    for link in links:
        marks += _line(flow, scene, link, patches)
    for end, tile in tiles.items():
        if end != cell and (column := flow.column_of(end.layer)) and column.shape[0] > 1:
            marks.append(Outline(tile, MUTED, 0.75))
    marks += outlines_around(patches)
    return marks + _chosen(flow, cell)


def hidden(columns: Sequence[Column]) -> list[OverlayMark]:
    """For the layers that a walk has not reached."""
    return [Veil(column.rect, [], _HIDDEN) for column in columns]


def enlarged(
    enlargement: Enlargement, scene: Scene, regions: Sequence[Region]
) -> list[OverlayMark]:
    rects = filter(None, map(enlargement.rect_of, regions))
    return [*enlargement.marks(scene), *(line for rect in rects for line in highlight(rect))]


def _chosen(flow: Flow, cell: Cell) -> list[OverlayMark]:
    if cell.layer == INPUT:
        return [*highlight(flow.input.rect(cell.index, cell.index))]
    column, tile = flow.column_of(cell.layer), flow.tile_of(cell)
    if column is None or tile is None:
        return []
    if column.shape[0] > 1 or column.is_answer:
        return [*highlight(tile)]
    return [*highlight(tile.grown(max(4 - tile.width / 4, 0)))]


def _inside(rect: Rect, other: Rect) -> bool:
    return other.holds(*rect.middle)


def _fed(flow: Flow, pixel: Cell) -> list[list[Rect]]:
    """For each column of maps, the cells of each map that depend on `pixel`."""
    regions = {region.layer: region for region in regions_ahead(flow.network, pixel)}
    found = []
    for column in flow.columns:
        if region := regions.get(column.shown):
            (top, left, _), (bottom, right, _) = region[1:]
            size = column.grid.first.width / column.shape[0]
            width, height = (right - left + 1) * size, (bottom - top + 1) * size
            tiles = map(column.grid.tile, range(column.grid.count))
            found.append([Rect(t.x + left * size, t.y + top * size, width, height) for t in tiles])
    return found


def _patches(flow: Flow, path: list[Cell], links: list[Link]) -> list[Rect]:
    """The part of the input behind the first cell on the path that lies in a map."""
    for cell in path:
        if cell.layer != INPUT and len(cell.index) == 3:
            behind = [r for r in regions_behind(flow.network, cell) if r.layer == INPUT]
            regions = behind[0].in_channels(flow.input.count) if behind else []
            return [flow.input.rect(*region[1:]) for region in regions]
    pixels = [link.part.index for link in links if link.part.layer == INPUT]
    return [flow.input.rect(pixel, pixel) for pixel in pixels[-1:]]


def _line(flow: Flow, scene: Scene, link: Link, patches: list[Rect]) -> list[OverlayMark]:
    def rect(cell: Cell) -> Rect | None:
        if cell.layer != INPUT:
            return flow.tile_of(map_cell(cell))
        pixel = flow.input.rect(cell.index, cell.index)
        return next((patch for patch in patches if _inside(pixel, patch)), pixel)

    one, other = rect(link.whole), rect(link.part)
    if one is None or other is None:
        return []
    controls = _controls(one, other, flow.downward)
    colour = scene.colour(1 if link.share > 0 else -1) if link.share else MUTED
    width = 0.6 + 2.2 * link.share**2
    return [
        Curve(controls, CARD, width + 1.5),
        Curve(controls, colour, width),
        Dots([controls[0], controls[3]], 1.2 + width / 2, colour),
    ]


def _controls(one: Rect, other: Rect, downward: bool) -> tuple[Point, Point, Point, Point]:
    """An S between the middles of the edges that face each other."""
    if downward:
        first, second = sorted((one, other), key=lambda rect: rect.y)
        (x0, y0), (x1, y1) = (first.middle[0], first.bottom), (second.middle[0], second.y)
        if y0 < PAD + 60:  # from the input, it keeps clear of the pad beside it
            return (x0, y0), (x0, y1 + 30), (x1, y1 - 50), (x1, y1)
        return (x0, y0), (x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1)
    first, second = sorted((one, other))
    (x0, y0), (x1, y1) = (first.right, first.middle[1]), (second.x, second.middle[1])
    if x0 <= PAD:  # from the input, it keeps clear of the pad above
        return (x0, y0), (PAD + 44 + (PAD - x0) / 2, y0), (PAD - 4, y1), (x1, y1)
    return (x0, y0), ((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)
