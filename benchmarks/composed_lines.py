"""Lines put together from single characters, and how well `read_line` cuts and reads them."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import cnn_explorable as cx
from cnn_explorable.ink.lines.samples import on_the_line, photograph, write_lines

SPACINGS = {"apart": (0.12, 0.4), "tight": (-0.05, 0.2)}  # between boxes, in character heights


Hand = dict[str, list[cx.Drawing]]


class Composed(NamedTuple):
    text: str
    source: cx.Drawing | Image.Image


def random_text(labels: Sequence[str], rng: np.random.Generator) -> str:
    """Two words, or two prices with a point or a comma and now and then a minus."""
    words = ["".join(rng.choice(labels, rng.integers(3, 6))) for _ in range(2)]
    if labels[0].isdigit():
        words = [
            ("-" if rng.random() < 0.2 else "") + w[:-2] + rng.choice([".", ","]) + w[-2:]
            for w in words
        ]
    return " ".join(words)


def pen_line(hands: Sequence[Hand], spacing: str, rng: np.random.Generator) -> Composed:
    """One writer's characters, each a little off in size and height, on a sloping line."""
    hand = hands[rng.integers(len(hands))]
    text, strokes, x = random_text(sorted(hand), rng), [], 0.0
    for character in text:
        if character == " ":
            x += 0.9
            continue
        if character in hand:
            shape = on_the_line(hand[character][rng.integers(len(hand[character]))], character)
            scale = rng.uniform(0.9, 1.1)
            shape = [stroke * scale for stroke in shape]
        else:
            shape, x = list(write_lines(character).strokes), x + 0.1
        drop = rng.normal(0, 0.04)
        strokes += [stroke + np.array([x, drop]) for stroke in shape]
        x += np.concatenate(shape)[:, 0].max() + rng.uniform(*SPACINGS[spacing])
        x += 0.1 * (character not in hand)
    cos, sin = np.cos(tilt := rng.normal(0, 0.05)), np.sin(tilt)
    return Composed(text, cx.Drawing([s @ np.array([[cos, sin], [-sin, cos]]) for s in strokes]))


def photographed(hands: Sequence[Hand], spacing: str, rng: np.random.Generator) -> Composed:
    line = pen_line(hands, spacing, rng)
    return Composed(line.text, photograph(line.source, size=40, ruled=True))


def image_line(examples: cx.Examples, spacing: str, rng: np.random.Generator) -> Composed:
    """Eight data set images side by side, dark on light and twice their size."""
    chosen, page, x = rng.integers(len(examples), size=8), np.zeros((48, 260), np.uint8), 10
    for image in examples.images[chosen]:
        columns = np.flatnonzero(image.max(axis=0) > 127)
        ink, y = image[:, max(columns[0] - 1, 0) : columns[-1] + 2], 10 + rng.integers(-1, 2)
        place = page[y : y + 28, x : x + ink.shape[1]]
        np.maximum(place, ink, out=place)
        x += np.ptp(columns) + 1 + round(20 * rng.uniform(*SPACINGS[spacing]))
    text = "".join(examples.classes[label] for label in examples.labels[chosen])
    return Composed(text, Image.fromarray(255 - page).resize((520, 96), Image.Resampling.BICUBIC))


def edits(wanted: str, got: str) -> int:
    """The fewest insertions, deletions and substitutions that turn one into the other."""
    row = list(range(len(got) + 1))
    for count, a in enumerate(wanted, 1):
        above, row = row, [count]
        for place, b in enumerate(got):
            row.append(min(above[place] + (a != b), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def outline(text: str) -> str:
    """What cutting alone decides: the number of characters, the signs and the spaces."""
    return "".join("#" if character.isalnum() else character for character in text)


def score(title: str, network: cx.Network, compose: Callable[..., Composed], count: int) -> None:
    tally: Counter[str] = Counter()
    rng = np.random.default_rng(0)
    for text, source in (compose(rng) for _ in range(count)):
        writing, wanted = network.read_line(source), text.upper()
        tally["cut"] += outline(writing.text) == outline(wanted)
        tally["characters"] += len(wanted.replace(" ", ""))
        tally["edits"] += edits(wanted.replace(" ", ""), writing.text.replace(" ", ""))
        tally["wrong"] += writing.text != wanted
        tally["flagged"] += writing.text != wanted and any(writing.checks)
        tally["false alarms"] += writing.text == wanted and any(writing.checks)
    print(
        f"{title:<36}cut {tally['cut'] / count:6.1%}  "
        f"characters {1 - tally['edits'] / tally['characters']:6.1%}  "
        f"flagged: {tally['flagged']}/{tally['wrong']} wrong lines, "
        f"{tally['false alarms']}/{count - tally['wrong']} right ones",
        flush=True,
    )


def hands_in(path: Path, belongs: Callable[[str], bool]) -> list[Hand]:
    hands: dict[str, Hand] = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, filter(str.strip, path.read_text("utf-8").splitlines())):
        if belongs(label := str(row["label"])):
            hands[row.get("writer")][label].append(cx.Drawing(row["strokes"]))
    return list(hands.values())


def score_lines(folder: Path, digits: cx.Network, letters: cx.Network, count: int) -> None:
    kinds = {"digits": str.isdigit, "capitals": str.isupper, "lower case": str.islower}
    data = cx.local_dataset("digits")
    for spacing in SPACINGS:
        for path in sorted(folder.glob("pen/*.jsonl")):
            for kind, belongs in kinds.items():
                if hands := hands_in(path, belongs):
                    network, title = digits if kind == "digits" else letters, f"{path.stem} {kind}"
                    for medium, compose in (("pen", pen_line), ("photo", photographed)):
                        lines = partial(compose, hands, spacing)
                        score(f"{title}, {medium}, {spacing}", network, lines, count)
        score(
            f"{data.title} test, {spacing}", digits, partial(image_line, data.test, spacing), count
        )
