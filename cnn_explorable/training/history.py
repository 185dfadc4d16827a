"""The curves of a run, and those of the two reference runs."""

import io
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from cnn_explorable.errors import InputError

_REFERENCE = Path(__file__).parent / "reference"
CURVES = ("epoch", "loss", "accuracy", "validation_epoch", "validation_loss", "validation_accuracy")


def _nothing() -> np.ndarray:
    return np.empty(0, np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """A run's curves. Those not of validation have a value for every step, on its batch."""

    epoch: np.ndarray = field(default_factory=_nothing)
    loss: np.ndarray = field(default_factory=_nothing)
    accuracy: np.ndarray = field(default_factory=_nothing)
    validation_epoch: np.ndarray = field(default_factory=_nothing)
    validation_loss: np.ndarray = field(default_factory=_nothing)
    validation_accuracy: np.ndarray = field(default_factory=_nothing)
    batch_size: np.ndarray = field(default_factory=_nothing)  # an epoch's last may be smaller

    def extended(self, **curves: np.ndarray | float) -> "History":
        longer = {k: np.append(getattr(self, k), np.float32(more)) for k, more in curves.items()}
        return replace(self, **longer)

    def averaged(self, ends: np.ndarray) -> "History":
        """With the steps up to each of `ends`, a rising list of step counts, as one point."""
        if not len(ends):
            return self
        starts = np.append(0, ends[:-1])
        sizes = self.batch_size if len(self.batch_size) else np.ones(len(self.loss))
        images, loss, accuracy = (
            np.add.reduceat((sizes * curve)[: ends[-1]], starts, dtype=float)
            for curve in (1, self.loss, self.accuracy)
        )
        means = {"loss": loss / images, "accuracy": accuracy / images}
        return replace(self, epoch=self.epoch[ends - 1], batch_size=images, **means)

    def to_csv(self) -> str:
        """A row for each validation, with the training figures averaged since the one before."""
        after_a_step = self.validation_epoch > 0
        ends = np.searchsorted(self.epoch, self.validation_epoch[after_a_step]) + 1
        rows, text = self.averaged(ends), io.StringIO()
        training = [getattr(rows, name)[: len(ends)] for name in CURVES[:3]]
        table = np.column_stack(training + [getattr(self, n)[after_a_step] for n in CURVES[3:]])
        np.savetxt(text, table, "%.5g", ",", header=",".join(CURVES), comments="")
        return text.getvalue()

    def __repr__(self) -> str:
        return f"<History: {len(self.loss):,} points, {len(self.validation_loss):,} validations>"


def reference_history(name: str) -> History:
    """The curves of the full "reference" run for "digits" or "letters", a point an epoch."""
    if name not in ("digits", "letters"):
        raise InputError(f"{name!r} has no reference run. Choose digits or letters.")
    return History(*np.loadtxt(_REFERENCE / f"{name}.csv", delimiter=",", skiprows=1).T)
