"""Green outlines around what is chosen or pointed at."""

from ..explain.cells import Region
from .marks import Outline, Panel, Picture, Rect
from .sections import Sheet, highlight


def ringed(rects: list[Rect]) -> list[Outline]:
    return [line for rect in rects for line in highlight(rect)]


def ringed_sheet(sheet: Sheet, panels: list[Panel], regions: list[Region]) -> Picture:
    """With an outline around each of `regions` that is on the sheet."""
    rects = [rect for region in regions if (rect := sheet.rect(region))]
    return Picture(sheet.width, sheet.height, panels, ringed(rects))
