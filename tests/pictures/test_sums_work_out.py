"""Every sum on show, redone by hand from its digits alone."""

import math
import re
from decimal import Decimal

import loops
import numpy as np
import pytest
from pointing import marks
from samples import EVERY_NETWORK, any_network

import cnn_explorable as cx
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.backward import gradient_of
from cnn_explorable.explain.cells import stage_after
from cnn_explorable.explain.sliding import Slide
from cnn_explorable.ink.glyphs import handwrite
from cnn_explorable.networks.layers import Activation, Pool, SoftmaxLayer
from cnn_explorable.pictures.marks import Text
from cnn_explorable.pictures.network.inspector import inspector
from cnn_explorable.pictures.network.strip import equation_room, strip
from cnn_explorable.widgets.backprop.sums_picture import GradientSums
from cnn_explorable.widgets.convolution.picture import sum_picture

NUMBER = r"−?\d*\.?\d+(?:e\+\d+)?"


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
    if "bias" not in texts:
        numbers.insert(-1, "0")
    total = next((t.split()[-1] for t in texts if "which sum to" in t), None) or numbers[-3]
    if size <= 5:
        products = numbers[2 * size**2 : 3 * size**2]
        if (
            not products_hold(numbers, size**2)
            or abs(sum(map(value, products)) - value(total)) > 1e-8
        ):
            return False
    return is_rounding_of(value(total) + value(numbers[-2]), texts[-1])


def parts_by_map(texts):
    return [
        value(text.split()[-1])
        for text in texts
        if re.fullmatch(rf"(map \d+|red|green|blue): {NUMBER}", text)
    ]


def strip_holds(stage, picture):
    (texts, numbers), layer = written(picture), stage.layer
    values, result = [value(text) for text in numbers], texts[-1]
    match layer:
        case cx.Conv() if stage.input_shape[-1] == 1:
            return convolution_holds(picture, layer.size)
        case cx.Conv():
            return is_rounding_of(sum(parts_by_map(texts)) + sum(values[:-1]), result)
        case cx.Dense():
            count = min(5, stage.input_shape[0])
            return products_hold(numbers, count) and is_rounding_of(
                sum(values[2 * count : -1]), result
            )
        case cx.BatchNorm():
            x, mean, spread, scale, shift, _ = values
            return is_rounding_of((x - mean) / spread * scale + shift, result)
        case cx.Rescale():
            return is_rounding_of(values[0] * values[1] + sum(values[2:-1]), result)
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
            return is_rounding_of(loops.apply(layer, np.array(values[0]), {}), result)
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


def gradient_holds(network, cell, texts):
    """From the texts of the sum, which ends in its result. A power of ten applies to all of it."""
    digits, _, power = texts[-1].partition("e")
    assert not power or f") × 1e{power}" in texts
    values = [value(text) for text in texts[:-1] if re.fullmatch(NUMBER, text)]
    if cell.layer == network.stages[-2].name:
        return is_rounding_of(values[0] - values[1] if len(values) > 1 else -values[0], digits)
    stage = stage_after(network, cell.layer)
    if isinstance(stage.layer, cx.Conv):
        return is_rounding_of(sum(parts_by_map(texts)) + sum(values), digits)
    if isinstance(stage.layer, cx.Dense) or "products" in texts:
        numbers, count = (
            [t for t in texts if re.fullmatch(NUMBER, t)],
            min(5, math.prod(stage.shape)),
        )
        return products_hold(numbers, count) and is_rounding_of(sum(values[2 * count :]), digits)
    return is_rounding_of(values[0] * values[1], digits)


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_the_strip_of_any_gradient(name):
    network, rng, failures = any_network(name), np.random.default_rng(0), []
    reading = network.read(handwrite("7" if "7" in network.classes else "A", rng))
    for label in (reading.label, network.classes[3]):
        gradients = network.gradients(reading.image, label, frame=False)
        sums = GradientSums(network, reading, gradients, label)
        for layer in ("input", *list(gradients.layers)[:-1]):
            own = gradient_of(gradients, layer)
            places = [
                *rng.permutation(np.argwhere(own))[:12],
                *rng.integers(own.shape, size=(4, own.ndim)),
            ]
            for cell in (cx.Cell(layer, tuple(place.tolist())) for place in places):
                texts, _ = written(strip(sums.working(cell, equation_room(896)), "", 896))
                if not (
                    gradient_holds(network, cell, texts)
                    and is_rounding_of(float(own[cell.index]), texts[-1])
                ):
                    failures.append((cell, texts))
    assert failures == []


def test_any_filter_in_the_convolution_widget():
    rng = np.random.default_rng(0)
    for _ in range(300):
        size, scale = rng.integers(1, 8), 10.0 ** rng.integers(-3, 4)
        slide = Slide(rng.random((28, 28)), scale * rng.normal(size=(size, size)), rng.normal())
        assert convolution_holds(sum_picture(slide, (3, 4), False, True, "ink"), size)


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
            assert is_rounding_of(1 / (1 + math.exp(-value(odds))), share)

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
