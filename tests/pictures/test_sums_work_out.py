"""Every sum on show, redone by hand from its digits alone."""

import math
import re
from decimal import Decimal

import numpy as np
import pytest
from pointing import marks
from samples import EVERY_NETWORK, any_network

import cnn_explorable as cx
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.sliding import Slide
from cnn_explorable.ink.glyphs import handwrite
from cnn_explorable.networks.layers import Activation, Pool, SoftmaxLayer
from cnn_explorable.pictures.marks import Text
from cnn_explorable.pictures.network.inspector import inspector
from cnn_explorable.widgets.convolution.picture import sum_picture

NUMBER = r"−?\d*\.?\d+(?:e\+\d+)?"
FUNCTIONS = {
    cx.ReLU: lambda x: max(x, 0),
    cx.Tanh: math.tanh,
    cx.Sigmoid: lambda x: 1 / (1 + math.exp(-x)),
}


def value(text):
    return float(text.replace("−", "-"))


def is_rounding_of(found, text):
    """Where the true result is a near tie, a tenth of the last place is let pass."""
    if text.endswith("%"):
        low, high = {"<0.1%": (0, 0.056), ">99.9%": (99.94, 100)}.get(text) or (
            float(text[:-1]) - 0.06,
            float(text[:-1]) + 0.06,
        )
        return low <= 100 * found <= high
    last_place = 10.0 ** Decimal(text.replace("−", "-")).as_tuple().exponent
    return abs(found - value(text)) <= 0.6 * last_place


def written(picture):
    """The texts, and those of them that are numbers."""
    texts = [text.text for text in marks(picture, Text)]
    return texts, [text for text in texts if re.fullmatch(NUMBER, text)]


def products_hold(numbers, count):
    inputs, weights, products = (numbers[n * count : (n + 1) * count] for n in range(3))
    triples = zip(inputs, weights, products, strict=True)
    return all(is_rounding_of(value(x) * value(w), product) for x, w, product in triples)


def convolution_holds(picture, size):
    texts, numbers = written(picture)
    total = next((t.split()[-1] for t in texts if "which sum to" in t), None) or numbers[-3]
    if size <= 5:
        products = numbers[2 * size**2 : 3 * size**2]
        if (
            not products_hold(numbers, size**2)
            or abs(sum(map(value, products)) - value(total)) > 1e-8
        ):
            return False
    return is_rounding_of(value(total) + value(numbers[-2]), texts[-1])


def strip_holds(stage, picture):
    (texts, numbers), layer = written(picture), stage.layer
    values, result = [value(text) for text in numbers], texts[-1]
    match layer:
        case cx.Conv() if stage.input_shape[-1] == 1:
            return convolution_holds(picture, layer.size)
        case cx.Conv():
            place = next(n for n, text in enumerate(texts) if text.startswith("together"))
            sums = [value(text) for text in texts[texts.index("= sum") + 2 : place : 2]]
            together = value(texts[place].split()[-1])
            rest = [value(text) for text in texts[place:-1] if re.fullmatch(NUMBER, text)]
            return abs(sum(sums) - together) < 1e-8 and is_rounding_of(together + sum(rest), result)
        case cx.Dense():
            count = min(5, stage.input_shape[0])
            return products_hold(numbers, count) and is_rounding_of(
                sum(values[2 * count : -1]), result
            )
        case cx.BatchNorm():
            x, mean, spread, scale, shift, _ = values
            return is_rounding_of((x - mean) / spread * scale + shift, result)
        case SoftmaxLayer():
            score, top, power, total = values
            return is_rounding_of(math.exp(score - top), numbers[2]) and is_rounding_of(
                power / total, result
            )
        case Pool() if layer.size <= 5:
            return is_rounding_of(
                (max if isinstance(layer, cx.MaxPool) else np.mean)(values[:-1]), result
            )
        case Activation():
            return is_rounding_of(FUNCTIONS[type(layer)](values[0]), result)
    return len(set(numbers)) == 1  # a copy, or a block too large to show its numbers


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_the_strip_of_any_cell(name):
    network, rng, failures = any_network(name), np.random.default_rng(0), []
    for character in "7Ag":
        reading = network.read(handwrite(character, rng))
        for stage in network.stages:
            for _ in range(25):
                cell = cx.Cell(stage.name, tuple(rng.integers(stage.shape).tolist()))
                picture = inspector(network, explain(network, reading, cell), "")
                true = float(reading.layers[stage.name][cell.index])
                if not (
                    strip_holds(stage, picture) and is_rounding_of(true, written(picture)[0][-1])
                ):
                    failures.append((cell, written(picture)[0]))
    assert failures == []


def test_any_filter_in_the_convolution_widget():
    rng = np.random.default_rng(0)
    for _ in range(300):
        size, scale = rng.integers(1, 8), 10.0 ** rng.integers(-3, 4)
        slide = Slide(rng.random((28, 28)), scale * rng.normal(size=(size, size)), rng.normal())
        assert convolution_holds(sum_picture(slide, (3, 4), False, True), size)


@pytest.mark.parametrize("name", ["digits", "letters"])
def test_the_other_widgets(name):
    pad, rng = cx.Pad(cx.pretrained(name)), np.random.default_rng(0)
    pooling, saliency, dense, softmax = (
        kind(pad) for kind in (cx.PoolingComparison, cx.Saliency, cx.DenseLayers, cx.Softmax)
    )
    for _ in range(40):
        pooling.size, place = int(rng.integers(2, 6)), tuple(rng.integers(6, 20, 2).tolist())
        pooling.pinned = cx.Cell(pooling.layer, (*place, pooling.maps[0]))
        for *block, largest, average in np.reshape(
            written(pooling.pictures()[1])[1], (2, -1)
        ).tolist():
            assert max(map(value, block)) == value(largest)
            assert is_rounding_of(np.mean([*map(value, block)]), average)

        saliency.pointed, dense.pointed = place, cx.Cell("flatten", (int(rng.integers(640)),))
        for words in (saliency.summary(), written(dense.pictures()[3])[0][-1]):
            x, w, product = re.search(rf"({NUMBER}) × \w+ ({NUMBER}) = ({NUMBER})", words).groups()
            assert is_rounding_of(value(x) * value(w), product)
        for odds, share in re.findall(rf"({NUMBER}) \((.*?%)\)", saliency.summary()):
            assert is_rounding_of(FUNCTIONS[cx.Sigmoid](value(odds)), share)

        classes = pad.network.classes
        softmax.edits = dict(zip(classes, rng.normal(0, 2, len(classes)), strict=True))
        hundred, columns, _ = softmax.pictures()
        counts = [text.text.rstrip("%") for text in marks(hundred, Text) if text.x > 660]
        assert sum(map(int, counts[:-1])) == int(counts[-1]) == 100
        scores = [*map(value, written(columns._replace(panels=columns.panels[:1]))[1])]
        scores = scores[1::2] if name == "digits" else scores  # not the names
        powers = written(columns._replace(panels=columns.panels[1:2]))[0][2:]
        for score, power in zip(scores, powers, strict=True):
            assert is_rounding_of(math.exp(score - max(scores)), power.replace("<.01", "0.00"))
