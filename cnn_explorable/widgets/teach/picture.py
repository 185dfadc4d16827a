"""What a lesson fixed, beside what it cost."""

from cnn_explorable.explain.teaching import Lesson
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.marks import Box, Mark, Picture, Rect, Text, percent
from cnn_explorable.pictures.rounding import digits
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading
from cnn_explorable.pictures.tiles import Tiles, mistake_thumbnail, thumbnail

_HEIGHT = 226
_FIX, _COST = Rect(0, 0, 388, _HEIGHT), Rect(420, 0, WIDTH - 420, _HEIGHT)
_TAUGHT = Tiles(0, 140, SIDE, 5, 5, 2, gap=7)
_BROKEN = Tiles(_COST.x, 140, SIDE, 7, 7, 2, gap=7)
_NO_DATA = "Not measured: this network’s data set is unknown. Give it as data=."


def fix_words(lesson: Lesson) -> str:
    if lesson.after.label == lesson.label:
        return f"Read as {lesson.label} after {lesson.steps} steps."
    return f"Still read as {lesson.after.label} after {lesson.steps} steps. Teach it again."


def cost_words(lesson: Lesson) -> str:
    if lesson.original is None or lesson.scored is None:
        return _NO_DATA
    points = round(100 * lesson.scored.accuracy, 2) - round(100 * lesson.original.accuracy, 2)
    counts = f"of {len(lesson.scored.labels):,} images, {len(lesson.broken):,} newly wrong"
    change = f"+{digits(points)}" if points > 0 else digits(points)
    return f"{change} points: {counts} and {len(lesson.mended):,} newly right."


def lesson_picture(lesson: Lesson | None, hint: str) -> Picture:
    """Without a lesson, the empty frame of one."""
    if lesson is None:
        marks = heading(_FIX, "The fix", "its share for the right class")
        marks += heading(_COST, "The cost", "accuracy on images that it does not train on")
        marks += [*_bars(_FIX, "Before", []), *_bars(_COST, "Original", [])]
        return Picture.of(WIDTH, _HEIGHT, [*marks, Text(0, 110, hint, 13, bold=True).within(WIDTH)])
    return Picture.of(WIDTH, _HEIGHT, [*_fix(lesson, hint), *_cost(lesson)])


def _fix(lesson: Lesson, hint: str) -> list[Mark]:
    drawings, target = lesson.drawings[-_TAUGHT.count :], lesson.drawings.labels[-1]
    shares = [float(each.probabilities[target]) for each in (lesson.before, lesson.after)]
    marks = heading(_FIX, "The fix", f"its share for {lesson.label}, on your drawing")
    marks += _bars(_FIX, "Before", [(share, percent(share)) for share in shares])
    marks.append(Text(0, 110, hint or fix_words(lesson), 13, bold=True).within(_FIX.width))
    marks.append(Text(0, 132, f"Taught so far: {len(lesson.drawings)}", 11, MUTED))
    for place, label in enumerate(drawings.labels):
        marks += thumbnail(_TAUGHT.tile(place), drawings[place], drawings.classes[label])
    return marks


def _cost(lesson: Lesson) -> list[Mark]:
    original, scored = lesson.original, lesson.scored
    marks = heading(_COST, "The cost", f"accuracy · {scored.title}" if scored else "")
    marks.append(Text(_COST.x, 110, cost_words(lesson), 13, bold=True).within(_COST.width))
    if original is None or scored is None:
        return marks + _bars(_COST, "Original", [])
    marks += _bars(
        _COST, "Original", [(s.accuracy, f"{s.accuracy:.2%}") for s in (original, scored)]
    )
    rows, classes = lesson.broken[: _BROKEN.count], scored.examples.classes
    if len(rows):
        marks.append(Text(_COST.x, 132, "Newly wrong, as label → answer", 11, MUTED))
    for place, row in enumerate(rows):
        names = classes[scored.labels[row]], classes[scored.answers[row]]
        marks += mistake_thumbnail(_BROKEN.tile(place), scored.examples[row], *names)
    return marks


def _bars(area: Rect, first: str, shares: list[tuple[float, str]]) -> list[Mark]:
    """Two named bars from 0 to 100%, with their shares if there are any."""
    slots = [Rect(area.x + 58, HEADING + 6 + 28 * row, area.width - 126, 22) for row in (0, 1)]
    marks: list[Mark] = []
    for slot, name in zip(slots, (first, "Taught"), strict=True):
        marks += [Text(area.x, slot.y + 15.5, name, 12.5, MUTED), Box(slot, PANEL)]
    for slot, (share, words) in zip(slots, shares, strict=False):
        marks.append(Box(slot._replace(width=share * slot.width), ORANGE))
        marks.append(Text(area.right, slot.y + 16.5, words, 15, INK, "right", bold=True))
    return marks
