"""An image plus a chosen change, over the same image plus random noise, with the answers."""

from cnn_explorable.explain.adversary import Attack
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, PANEL, signed_shades
from cnn_explorable.pictures.images import colour_cells, image_cells, signed_colours
from cnn_explorable.pictures.marks import Box, Cells, Mark, Picture, Rect, Text, percent
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, heading, legend

_SIDE, _PITCH, _ROW = 140, 168, 196
_ANSWER = GUTTER + 2 * _PITCH + _SIDE + 18


def attack_picture(attack: Attack, blank: bool) -> Picture:
    title = f"What {attack.target} wants to see" if blank else "A chosen change"
    marks = _row(attack, attack.result, 0, title, outcome_words(attack, blank))
    note = "the same ink, scattered" if blank else "of the same size"
    marks += _row(attack, attack.noisy, _ROW, "Random noise", note)
    return Picture.of(BESIDE, 2 * _ROW, marks)


def outcome_words(attack: Attack, blank: bool) -> str:
    size = f"{attack.size:.3f}"
    if blank:
        return "grown from blank paper"
    if not attack.finished:
        return f"trying up to {size} a pixel…"
    if not attack.fooled:
        return f"{size} a pixel did not get {attack.target}: raise the budget"
    if not attack.size:
        return f"none: it reads {attack.target} already"
    return f"{size} a pixel gets {attack.target}"


def _row(attack: Attack, changed: Reading, top: float, title: str, note: str) -> list[Mark]:
    original, y = attack.original, top + HEADING
    change = changed.image - original.image
    marks = heading(Rect(GUTTER, top, BESIDE - GUTTER, HEADING), title, note)
    first, middle, last = (Rect(GUTTER + n * _PITCH, y, _SIDE, _SIDE) for n in range(3))
    marks.append(image_cells(first, original.image, original.is_photograph))
    if change.ndim == 3:
        marks.append(colour_cells(middle, signed_colours(change)))
    else:
        marks.append(Cells(middle, len(change), signed_shades(change, attack.size).tobytes()))
    marks.append(image_cells(last, changed.image, original.is_photograph))
    for place, sign in enumerate("+=", 1):
        marks.append(Text(GUTTER + place * _PITCH - 14, y + 76, sign, 18, MUTED, "center"))
    below, before = y + _SIDE + 15, f"{original.label}, {percent(original.confidence)}"
    marks.append(Text(GUTTER, below, f"read as {before}", 12).within(_SIDE + 14))
    ends = f"−{attack.size:.3f}", f"+{attack.size:.3f}"
    if change.ndim == 3:
        marks.append(Text(middle.x, below, f"grey is 0; up to ±{attack.size:.3f}", 11, MUTED))
    else:
        marks += legend(middle.right + 2, below, *ends, SIGNED_RAMP)
    marks.append(Text(GUTTER + 2 * _PITCH, below, "the result", 12, MUTED))
    return marks + _answer(attack, changed, y)


def _answer(attack: Attack, reading: Reading, y: float) -> list[Mark]:
    """With a bar for the first answer, and one for the target."""
    room = BESIDE - _ANSWER
    colour = INK if reading.label == attack.original.label else ORANGE
    marks: list[Mark] = [
        Text(_ANSWER, y + 50, reading.label, 60, colour, bold=True).fitted(room, 18).within(room)
    ]
    for row, name in enumerate(dict.fromkeys((attack.original.label, attack.target))):
        share = float(reading.probabilities[reading.classes.index(name)])
        track = Rect(_ANSWER, y + 88 + 38 * row, room, 12)
        bar = track._replace(width=round(share * room))
        marks += [
            Text(track.x, track.y - 5, name, 12, bold=True).within(room - 52),
            Text(track.right, track.y - 5, percent(share), 12, align="right"),
            Box(track, PANEL),
            Box(bar, ORANGE if name == attack.target else MUTED),
        ]
    return marks
