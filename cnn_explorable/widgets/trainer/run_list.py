"""A row for each run. It is also the curves' legend."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import ipywidgets

from cnn_explorable.pictures.charts.axes import series_colour
from cnn_explorable.pictures.colours import MUTED
from cnn_explorable.pictures.marks import Box, Mark, Picture, Rect, Text, counted
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.widgets.trainer.kept_run import KeptRun

Actions = Mapping[str, Callable[[KeptRun], None]]  # for "Bring back", "Hide" and "Remove"


class RunList(ipywidgets.VBox):
    children: Sequence["_Row"]

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.add_class("cx-runs")
        self._actions = actions

    def show(self, runs: list[KeptRun], shown: KeptRun) -> None:
        rows = {row.run: row for row in self.children}
        self.children = [rows.get(run) or _Row(run, self._actions) for run in reversed(runs)]
        for row in self.children:
            row.show(row.run is shown)

    def picture(self) -> Picture:
        marks: list[Mark] = []
        runs = [row.run for row in self.children if not row.run.removed]
        for y, run in zip(range(20, 20 + 20 * len(runs), 20), runs, strict=True):
            marks.append(Box(Rect(0, y - 6, 16, 4), series_colour(run.number - 1)))
            marks.append(Text(24, y, run.name, 12.5).within(WIDTH - 280))
            marks.append(Text(WIDTH, y, _result(run), 12.5, MUTED, "right"))
        return Picture.of(WIDTH, 8 + 20 * len(runs), marks)


class _Row(ipywidgets.HBox):
    def __init__(self, run: KeptRun, actions: Actions) -> None:
        self.run, self._words = run, ipywidgets.HTML().add_class("cx-run")
        self._buttons = [ipywidgets.Button(description=name) for name in actions]
        for button, action in zip(self._buttons, actions.values(), strict=True):
            button.on_click(partial(lambda action, _: action(run), action))
        super().__init__([self._words, *self._buttons])
        self.add_class("cx-row")

    def show(self, on_show: bool) -> None:
        run, (bring_back, hide, remove) = self.run, self._buttons
        bring_back.description = "On show" if on_show else "Bring back"
        bring_back.disabled = on_show or run.removed or run.network is None
        hide.description, hide.disabled = (
            "Unhide" if run.hidden else "Hide",
            run.removed or not run.recipe,
        )
        remove.description = "Put back" if run.removed else "Remove"
        colour = "none" if run.hidden or run.removed else series_colour(run.number - 1)
        name, tag = html.escape(run.name), "s" if run.removed else "b" if on_show else "span"
        words = f'<i style="background: {colour}"></i><{tag} title="{name}">{name}</{tag}>'
        words += f"<small>{_result(run)}</small>"
        if run.network is None:
            summary = "Its weights were let go, to save memory. This Python makes them again."
            words += (
                f"<details><summary>{summary}</summary><pre>{html.escape(run.code)}</pre></details>"
            )
        self._words.value = words


def _result(run: KeptRun) -> str:
    parts = ["failed"] if run.problem else []
    if run.recipe:
        parts.append(counted(run.steps, "step"))
    if run.accuracy is not None:
        parts.append(f"{run.accuracy:.1%} right")
    return " · ".join(parts)
