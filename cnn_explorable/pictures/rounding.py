"""Rounding the numbers of a sum so that it works out by hand, from the digits on show."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from cnn_explorable.pictures.marks import number

_COMFORTABLE, _MOST = 4, 9  # decimals


def enough_decimals(
    by_hand: Callable[[int], Any], result: float, write: Callable[[float], str] = number
) -> int:
    """The fewest with which `by_hand(decimals)` gives `result`, as `write` shows it.

    A result halfway between two roundings would need endless digits, so in the end near will do.
    """
    shown = write(result)
    for decimals in range(2, _MOST):
        with np.errstate(all="ignore"):  # a divisor may round to 0
            found = float(by_hand(decimals))
        if np.isfinite(found) and write(found) == shown:
            return decimals
        if decimals >= _COMFORTABLE and abs(found - result) < _last_place(shown) / 10:
            return decimals
    return _MOST


def rounded(values: Any, decimals: int) -> np.ndarray:
    return np.round(np.asarray(values, float), decimals)


def rounded_to_average(values: np.ndarray, average: float) -> np.ndarray:
    """With the decimals that they need to give `average`."""
    return rounded(values, enough_decimals(lambda d: rounded(values, d).mean(), average))


def digits(value: float) -> str:
    """All of a number that has been rounded, with at least two decimals."""
    whole, _, decimals = f"{value:z.{_MOST if abs(value) < 1e5 else 2}f}".partition(".")
    return f"{whole}.{decimals.rstrip('0'):0<2}".replace("-", "−")


def short(text: str) -> str:
    """For a narrow place: 0 for 0.00, and −.25 for −0.25."""
    return "0" if text == "0.00" else re.sub(r"^(−?)0\.", r"\1.", text)


def adding_up_to(total: float, parts: np.ndarray, decimals: int) -> np.ndarray:
    """`parts`, each rounded up or down so that they make `total`: the largest remainders go up."""
    units, remainders = np.divmod(np.asarray(parts, float) * 10**decimals, 1)
    each, some = divmod(round(total * 10**decimals - units.sum()), len(units))
    units[np.argsort(-remainders, kind="stable")[:some]] += 1
    return (units + each) / 10**decimals


def product_words(first: float, second: float, decimals: int = 2) -> tuple[str, str, str]:
    """Two factors, and their product to so many decimals."""
    product = float(first) * float(second)
    write = partial(number, decimals=decimals)
    needed = enough_decimals(lambda d: rounded(first, d) * rounded(second, d), product, write)
    first, second = rounded([first, second], needed)
    return digits(first), digits(second), write(product)


def _last_place(shown: str) -> float:
    if shown.endswith("%"):
        return 0.001
    return 10.0 ** int(Decimal(shown.replace("−", "-")).as_tuple().exponent)
