"""Each kind of layer's arithmetic for one cell, as the terms and signs of an equation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from cnn_explorable.explain.arithmetic import STRONGEST, Arithmetic
from cnn_explorable.explain.cells import INPUT
from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
    SoftmaxLayer,
)
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.equations import Part, Product, Term, WeightedSum, rounded_term, term
from cnn_explorable.pictures.marks import number, percent
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.rounding import (
    adding_up_to,
    digits,
    enough_decimals,
    rounded,
    rounded_to_average,
)

_exact = partial(term, exact=True)


def worked_sum(stage: Stage, source: str, arithmetic: Arithmetic) -> list[Term | str]:
    terms, value = arithmetic.terms, arithmetic.value
    match layer := stage.layer:
        case Conv():
            return _convolution(terms, value, source)
        case MaxPool():
            return [term(f"block of {source}", terms["inputs"], marked=tuple(terms["winner"]))]
        case Pool():
            return [_exact(f"block of {source}", rounded_to_average(terms["inputs"], value))]
        case Dense():
            return _dense(terms, value, source)
        case Flatten():
            row, column, channel = terms["place"]
            return [term(f"{source}, map {channel}, row {row}, column {column}", terms["input"])]
        case BatchNorm():
            return _batch_norm(terms, value, source)
        case Rescale():
            return _rescale(
                layer.of_channel(arithmetic.cell.index[-1]), terms["input"], value, source
            )
        case SoftmaxLayer():
            return _softmax(terms, value)
        case Activation():
            decimals = enough_decimals(lambda d: layer.function(rounded(terms["input"], d)), value)
            return [f"{words_for(stage).title} of", rounded_term(source, terms["input"], decimals)]
    return [f"{words_for(stage).title} of", term(source, terms["input"])]


def _convolution(terms: dict[str, np.ndarray], value: float, source: str) -> list[Term | str]:
    patch, weights = terms["inputs"][..., 0], terms["weights"][..., 0]
    written = WeightedSum.giving(value, patch, weights, terms.get("bias", 0))
    ink = {"scale": None} if source == INPUT else {}
    grids: list[Term | str] = [
        _exact("patch", written.inputs, **ink),
        "×",
        _exact("weights", written.weights),
        "=",
    ]
    bias = plus_bias(terms, written.bias)
    if len(patch) > 3:  # no room for a sum of its own
        caption = f"products, which sum to {digits(float(written.sum))}"
        return [*grids, _exact(caption, written.products), *bias]
    return [*grids, _exact("products", written.products), "→", _exact("sum", written.sum), *bias]


def plus_bias(terms: dict[str, np.ndarray], bias: np.ndarray) -> list[Term | str]:
    return ["+", _exact("bias", bias)] if "bias" in terms else []


def sum_over_maps(
    patches: np.ndarray,
    weights: np.ndarray,
    result: float,
    room: float,
    bias: Any = 0,
    names: Sequence[str] = (),
    **look: Any,
) -> list[Part]:
    """Each map's patch times its weights, as many of the largest as fit, and the rest together.

    Maps with `names`, which are the colours, all show, in their order. The parts are rounded so
    that with the `bias`, which is rounded already, they give `result`.
    """
    total = float(rounded(result, 2) - bias)
    if number(total + float(bias)) != number(result):  # rounded twice, it crossed a half
        total += np.sign(result - total - bias) / 100
    exact = (patches * weights).sum(axis=(0, 1))
    sums, count = adding_up_to(total, exact, 2), min(max(int(room - 58) // 116, 3), STRONGEST)
    shown = np.arange(len(names)) if names else np.argsort(-np.abs(exact), kind="stable")[:count]
    parts: list[Part] = []
    for channel in shown:
        name = names[channel] if names else f"map {channel}"
        patch = term("", patches[..., channel], scale=np.abs(patches).max(), unit=name)._replace(
            **look
        )
        kernel = term("", weights[..., channel], scale=np.abs(weights).max())
        parts += ["+", Product(f"{name}: {digits(sums[channel])}", patch, kernel)]
    if len(sums) > count:
        rest = rounded_term(f"other {len(sums) - count}", total - sums[shown].sum(), 2, **look)
        parts += ["+", rest]
    return parts[1:]


def _dense(terms: dict[str, np.ndarray], value: float, source: str) -> list[Term | str]:
    top = terms["strongest"]
    inputs, weights = terms["inputs"][top, None], terms["weights"][top, None]
    rest = np.delete(terms["products"], top).sum(dtype=float)
    written = WeightedSum.giving(value, inputs, weights, terms.get("bias", 0), rest)
    return [
        *(_exact(f"strongest of {source}", written.inputs), "×"),
        *(_exact("weights", written.weights), "=", _exact("products", written.products), "+"),
        _exact(f"the other {len(terms['inputs']) - len(top):,}", written.rest),
        *plus_bias(terms, written.bias),
    ]


def _batch_norm(terms: dict[str, np.ndarray], value: float, source: str) -> list[Term | str]:
    numbers = [terms[name] for name in ("input", "mean", "spread", "scale", "bias")]

    def by_hand(decimals: int) -> float:
        x, mean, spread, scale, shift = rounded(numbers, decimals)
        return (x - mean) / spread * scale + shift

    x, mean, spread, scale, shift = rounded(numbers, enough_decimals(by_hand, value))
    return [
        *("(", _exact(source, x), "−", _exact("usual value", mean), ") ÷"),
        *(_exact("usual spread", spread), "×", _exact("scale", scale), "+", _exact("shift", shift)),
    ]


def _rescale(
    numbers: tuple[float, float], before: Any, value: float, source: str
) -> list[Term | str]:
    written = WeightedSum.giving(value, before, *numbers)
    offset: list[Term | str] = ["+", _exact("offset", written.bias)] if numbers[1] else []
    return [_exact(source, written.inputs), "×", _exact("scale", written.weights), *offset]


def _softmax(terms: dict[str, np.ndarray], value: float) -> list[Term | str]:
    def written(decimals: int) -> list[np.ndarray]:
        score, top, total = rounded([terms["input"], terms["top"], terms["total"]], decimals)
        return [score, top, rounded(np.exp(score - top), decimals), total]

    decimals = enough_decimals(lambda d: np.divide(*written(d)[2:]), value, percent)
    score, top, power, total = written(decimals)
    return [
        *("exp(", _exact("raw score", score), "−", _exact("top score", top), ") ="),
        *(_exact("made positive", power), "÷", _exact("all of them", total)),
    ]
