"""Ten images to guess against the network, and a key for each class."""

import math

from cnn_explorable.explain.confusions import QUESTIONS, Quiz
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.pictures.colours import CARD, INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Box, Mark, Panel, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, outlines_around
from cnn_explorable.pictures.tiles import Strip, Tiles

CARDS = Tiles(71, HEADING + 8, SIDE, QUESTIONS, QUESTIONS, 2.5, gap=5)
_TABLE = CARDS.y + CARDS.size
_KEYS = _TABLE + 112


def keyboard(classes: tuple[str, ...]) -> Strip:
    rows = math.ceil(len(classes) / (26 if max(map(len, classes)) <= 2 else 8))
    return Strip(Rect(0, _KEYS, WIDTH, 42 * rows), len(classes), rows)


def quiz_words(quiz: Quiz) -> str:
    yours, its = quiz.scores
    question = "That was the last." if quiz.over else "What is the outlined image?"
    return f"You {yours}, network {its}, after {len(quiz.guesses)} of {len(quiz.rows)}. {question}"


def quiz_picture(quiz: Quiz, key: int | None) -> Picture:
    confusions, classes = quiz.confusions, quiz.confusions.examples.classes
    keys, examples = keyboard(classes), confusions.examples
    whole = Rect(0, 0, WIDTH, keys.area.bottom + 4)
    note = f"{confusions.title}, from those that the network is least sure of"
    marks: list[Mark] = heading(whole, "You against the network", note)
    lines = [_TABLE + 21 + 23 * line for line in range(3)]
    for y, name in zip(lines, ("You", "Network", "Label"), strict=True):
        marks.append(Text(0, y, name, 12.5, MUTED))
    for place, row in enumerate(quiz.rows):
        tile = CARDS.tile(place)
        marks.append(image_cells(tile, examples.images[row] / 255, examples.are_photographs))
        if place < len(quiz.guesses):
            said = (quiz.guesses[place], confusions.answers[row], confusions.labels[row])
            for y, answer in zip(lines, said, strict=True):
                right, plain = answer == said[-1], y == lines[-1]
                words = classes[answer]
                if not plain and len(words) <= 2:
                    words += " right" if right else " wrong"
                colour = PANEL if plain else INK if right else ORANGE  # as in the matrix
                marks += _tag(Rect(tile.x, y - 15, tile.width, 21), words, colour, 12.5)
    marks.append(Text(0, _KEYS - 12, quiz_words(quiz), 14, bold=True))
    for place, name in enumerate(classes):
        marks += _tag(keys.rect(place).grown(-2), name, PANEL, 16)
    rects = [] if quiz.over else [CARDS.tile(len(quiz.guesses))]
    rects += [] if key is None else [keys.rect(key).grown(-2)]
    return Picture(WIDTH, whole.height, [Panel(whole, marks)], outlines_around(rects))


def _tag(rect: Rect, words: str, colour: str, size: float) -> list[Mark]:
    x, y = rect.x + rect.width / 2, rect.y + rect.height / 2 + size * 0.36
    text = Text(x, y, words, size, INK if colour == PANEL else CARD, "center", bold=True)
    return [Box(rect, colour), text.fitted(rect.width - 4, 9).within(rect.width - 4)]
