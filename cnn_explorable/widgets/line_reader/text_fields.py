"""A text field for each line, with its amount and its doubts; the total; and the CSV."""

import html
from collections.abc import Callable
from functools import partial

import ipywidgets

from cnn_explorable.ink.lines.writing import TextLine, Writing
from cnn_explorable.widgets.core.files import download_link
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.line_reader.totals_picture import amount_words, total_words


class LineField(ipywidgets.Box):
    def __init__(self, number: int, on_text: Callable[[int, str], None]) -> None:
        self.field = ipywidgets.Text(description=f"Line {number + 1}")
        self._amount, self._note = (ipywidgets.HTML().add_class(c) for c in ("cx-sum", "cx-note"))
        super().__init__([self.field, self._amount, self._note])
        self.add_class("cx-line")
        listen(self.field, partial(on_text, number))

    def show(self, line: TextLine, check: str) -> None:
        fill(self.field, value=line.text)
        self._amount.value = _span(amount_words(line))
        was = "" if line.typed is None else f"Corrected. It was read as {line.read}"
        self._note.value = _span(check, "cx-doubt") if check else _span(was)


class TextFields(ipywidgets.VBox):
    def __init__(self, on_text: Callable[[int, str], None]) -> None:
        title = '<div class="cx-title"><span><b>The text</b> <i>type to correct it</i></span></div>'
        self.rows: list[LineField] = []
        self._on_text, self._lines = on_text, ipywidgets.VBox().add_class("cx-lines")
        self._total, self.link, self._earlier = (ipywidgets.HTML() for _ in range(3))
        super().__init__([ipywidgets.HTML(title), self._lines, self._total, self._earlier])
        self.add_class("cx-fields")

    def show(self, writing: Writing | None, set_aside: list[str]) -> None:
        lines, checks = (writing.lines, writing.checks) if writing else ((), ())
        self.rows += [
            LineField(number, self._on_text) for number in range(len(self.rows), len(lines))
        ]
        for row, line, check in zip(self.rows, lines, checks, strict=False):
            row.show(line, check)
        self._lines.children = self.rows[: len(lines)]
        total, note = total_words(writing)
        parts = f"<b>Total</b>{_span(note, 'cx-doubt')}<strong>{total}</strong>"
        self._total.value = total and f'<div class="cx-total">{parts}</div>'
        self.link.value = download_link("lines.csv", writing.csv_bytes()) if writing else ""
        earlier = html.escape(" · ".join(set_aside))
        self._earlier.value = earlier and f'<p class="cx-earlier">You typed earlier: {earlier}</p>'


def _span(text: str, kind: str = "") -> str:
    """With a tooltip, since a long amount is cut short."""
    return f'<span class="{kind}" title="{html.escape(text)}">{html.escape(text)}</span>'
