"""The exact amount that a line of text stands for, or why it could mean two things."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import MAX_PREC, Decimal, localcontext

from cnn_explorable.errors import InputError

_THOUSANDS = r"[1-9]\d{0,2}(?:%s\d{3})+"


def amount_of(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """The sum of the numbers in `text`, passing over words; None if there are no numbers.

    A figure that is malformed or ambiguous raises an InputError, which says what to type.
    """
    text = "".join(" " if unicodedata.category(c) == "Sc" else c for c in text)  # currency signs
    text = re.sub("[−–—]", "-", text)
    text = re.sub(r"(?<=\d)[.,]-(?!\S)", "", text)  # 12,- is a whole 12
    if re.search(r"[^\W\d]\s+-\s+[\d.,]", text):
        raise InputError("The dash may be a minus. Close it up to the number, or remove it.")
    text = re.sub(r"(?<!\S)-\s+(?=[\d.,])", "-", text)
    if split := re.search(r"\d+(?:[.,]\s+|\s+[.,]\s*)\d+", text):
        raise InputError(f"{split[0]} may be one number or two. Close the gap, or put + in it.")
    if split := re.search(r"(?<![\d.,])[1-9]\d{0,2}\s\d{3}(?!\d)", text):
        raise InputError(f"{split[0]} may be one number or two. Close the gap, or put + in it.")
    words = text.replace("+", " ").split()
    if any(word in ("-", "*", "x", "×", "/", "=", "%") for word in words) and re.search(
        r"\d", text
    ):
        raise InputError("Only numbers are added up. Remove the other signs.")
    numbers = [_number(word, decimal_mark) for word in words if re.search(r"[\d¼-¾]", word)]
    return exact_sum(numbers) if numbers else None


def checked_mark(mark: str | None) -> str | None:
    if mark not in (None, ".", ","):
        raise InputError(f"The decimal mark is '.', ',' or None, not {mark!r}.")
    return mark


def exact_sum(numbers: Iterable[Decimal]) -> Decimal:
    with localcontext(prec=MAX_PREC):
        return sum(numbers, Decimal(0))


def written(amount: Decimal, decimal_mark: str | None) -> str:
    return f"{amount:f}".replace(".", decimal_mark or ".")


def _number(word: str, decimal_mark: str | None) -> Decimal:
    meanings = set()
    for point in decimal_mark or ".,":
        group = "," if point == "." else "."
        whole = rf"\d*|{_THOUSANDS % re.escape(group)}"
        if re.fullmatch(rf"-?(?:{whole})(?:{re.escape(point)}\d*)?", word):
            meanings.add(Decimal(word.replace(group, "").replace(point, ".")))
    if not meanings and re.fullmatch(r"-?\d*[.,]\d{0,2}", word):
        return _number(word, None)  # a hasty point and a comma look alike
    if not meanings:
        raise InputError(f"{word} is not a number. Correct it.")
    if len(meanings) > 1:
        small, large = (f"{m.normalize():f}" for m in sorted(meanings, key=abs))
        raise InputError(f"{word} may be {small} or {large}. Choose the decimal mark.")
    return meanings.pop()
