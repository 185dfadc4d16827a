"""Keeps a widget alive while a cell shows it, and lets go when the cell runs again.

IPython would keep each cell's last value for good, in `Out`. For this package's objects, which
can hold 100 MB, running the cell again takes the old one out of there too.
"""

import gc
import re
import weakref
from collections.abc import Hashable
from typing import Any

from cnn_explorable.ipython.memory import release_freed_memory

_LATEST = ("_", "__", "___")


class CellOutputs:
    def __init__(self) -> None:
        self._shell: Any = None
        self._by_cell: dict[Hashable, list[Any]] = {}
        self._new: list[Any] = []  # shown by the cell that is running
        self._widgets: weakref.WeakSet[Any] = weakref.WeakSet()
        self._made = self._released = False  # since the last collection

    def follow(self, shell: Any) -> None:
        self._shell = shell
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def note_made(self, widget: Any) -> None:
        self._widgets.add(widget)
        self._made = True

    def keep(self, output: Any) -> None:
        if self._shell is not None:
            self._new.append(output)

    def release(self, output: Any) -> None:
        """From now on, only the learner's own variables keep it."""
        for outputs in (self._new, *self._by_cell.values()):
            outputs[:] = [other for other in outputs if other is not output]
        if self._shell is not None:
            _remove_from_history(self._shell, output)
            self._released = True

    def collect(self) -> None:
        """Widgets refer to themselves, so Python would not free them for a long time."""
        if self._released or (self._made and not all(map(self._is_kept, self._widgets))):
            gc.collect()
            release_freed_memory()
        self._made = self._released = False

    def _is_kept(self, output: Any) -> bool:
        return any(
            other is output for kept in (self._new, *self._by_cell.values()) for other in kept
        )

    def _before_cell(self, cell: Any) -> None:
        self._file_new_under(None)  # shown by callbacks, which belong to no cell
        for output in self._by_cell.pop(_identity(cell), []):
            # Without an id, this may be another cell with the same code.
            if not getattr(cell, "cell_id", None) and getattr(output, "_view_count", None):
                self._new.append(output)
            elif not self._is_kept(output):
                self.release(output)

    def _after_cell(self, outcome: Any) -> None:
        if outcome is not None:  # it is None after an interrupt
            if type(outcome.result).__module__.startswith("cnn_explorable."):
                self.keep(outcome.result)
            self._file_new_under(_identity(outcome.info))
        self.collect()

    def _file_new_under(self, cell: Hashable) -> None:
        if self._new:
            self._by_cell.setdefault(cell, []).extend(self._new)
            self._new = []


def _identity(cell: Any) -> Hashable:
    return getattr(cell, "cell_id", None) or cell.raw_cell


def _remove_from_history(shell: Any, output: Any) -> None:
    history = shell.user_ns.get("Out", {})
    for number in [number for number, value in history.items() if value is output]:
        del history[number]
    for names in (shell.user_ns, shell.user_ns_hidden, vars(shell.displayhook)):
        for name in [name for name, value in names.items() if value is output]:
            if name in _LATEST:
                names[name] = ""  # as in a new kernel
            elif re.fullmatch(r"_\d+", name):
                del names[name]


cell_outputs = CellOutputs()
