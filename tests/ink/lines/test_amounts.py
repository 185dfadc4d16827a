"""Amounts, totals and the CSV, from text alone."""

import csv
import io
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.lines.amounts import amount_of
from cnn_explorable.ink.lines.writing import TextLine, Writing

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def typed(*texts):
    return Writing(tuple(TextLine((), text) for text in texts), Drawing([]))


AMOUNTS = {
    "12.50": "12.50",
    "12,50": "12.50",
    "-6": "-6",
    "− 6.5": "-6.5",
    ".5": "0.5",
    "12.": "12",
    "12,-": "12",
    "007": "7",
    "0.125": "0.125",
    "1234,567": "1234.567",
    "1,250.75": "1250.75",
    "1.250,75": "1250.75",
    "1.250.000": "1250000",
    "12 30 -2": "40",
    "1 + 250": "251",
    "Milk €1.20": "1.20",
    "-$3.10": "-3.10",
    "Tax 4€": "4",
}


@pytest.mark.parametrize("text", AMOUNTS)
def test_a_clear_figure_has_its_amount(text):
    assert str(amount_of(text)) == AMOUNTS[text]


@pytest.mark.parametrize(
    "text",
    [
        *("1,250", "1.250", "1 250", "12. 50", "12 ,50", "1.2.3", "12..5", "1,2.5", "5-3", "5.00-"),
        *("--5", "1O.5", "1e9", "12:30", "10%", "3 x 4", "Milk - 1.20", "(5.00)", "1½", "2²"),
    ],
)
def test_an_unclear_figure_is_not_guessed_and_holds_back_the_total(text):
    writing = typed("1.00", text)
    assert writing.lines[1].amount is None
    assert writing.total is None
    assert writing.checks == ("", writing.lines[1].problem)
    assert writing.lines[1].problem


def test_a_decimal_mark_settles_thousands_and_lets_a_hasty_comma_pass():
    writing = typed("1,250", "0,50")
    assert "may be 1.25 or 1250" in writing.checks[0]
    assert writing.with_decimal_mark(".").total == Decimal("1250.50")
    assert writing.with_decimal_mark(",").total == Decimal("1.75")
    with pytest.raises(InputError, match="decimal mark"):
        writing.with_decimal_mark(";")


def test_words_have_no_total():
    assert typed("HELLO, WORLD.", "WELL-LIT", "").total is None
    assert typed("HELLO, WORLD.", "2").total == 2


def test_a_whole_number_among_prices_may_have_lost_its_point():
    assert "no point" in typed("3.75", "1250").checks[1]
    assert not any(typed("375", "1250", "7.50").checks)


@quick
@given(st.lists(st.integers(-(10**40), 10**40), min_size=1, max_size=5), st.sampled_from(".,"))
def test_totals_are_exact_to_the_cent_at_any_size(cents, mark):
    texts = [f"{'-' * (n < 0)}{abs(n) // 100}{mark}{abs(n) % 100:02}" for n in cents]
    assert int(f"{typed(*texts).total:f}".replace(".", "")) == sum(cents)


@quick
@given(st.text("019.,- +€x\n٣", max_size=9) | st.text(max_size=6))
def test_any_text_gives_a_csv_that_runs_no_formula(text):
    _, row, *_ = csv.reader(io.StringIO(typed(text).to_csv(), newline=""))
    assert row[1] in (text, f"'{text}")
    for cell in row:
        if cell.lstrip().startswith(tuple("=+-@")):
            assert Decimal(cell) <= 0


def test_the_csv_keeps_text_as_text(tmp_path):
    typed("12.50", "-6.00", "007", '=A1&"é"').corrected({3: '=A&"é"'}).save_csv(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().decode() == (
        "\ufeffline,text,amount,check\r\n1,12.50,12.50,\r\n2,-6.00,-6.00,\r\n"
        '3,\'007,7,"007 has no point, unlike the others."\r\n4,"\'=A&""é""",,\r\ntotal,,13.50,\r\n'
    )


def test_decimal_commas_take_semicolons():
    rows = typed("12,50", "3.25").with_decimal_mark(",").to_csv().splitlines()
    assert rows[1:] == ["1;12,50;12,50;", "2;'3.25;3,25;", "total;;15,75;"]


@pytest.mark.parametrize("texts", [{1: "2"}, {-1: "2"}, {0: 2}, {0: "2" * 5001}])
def test_a_bad_correction_is_refused(texts):
    with pytest.raises(InputError, match="line"):
        typed("1").corrected(texts)
