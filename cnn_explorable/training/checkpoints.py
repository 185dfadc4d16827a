"""A run on disk: a weights file that also holds the optimiser's memory and the curves."""

import hashlib
from dataclasses import asdict, fields
from pathlib import Path

import jax
import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.storage import read_network, save_network
from cnn_explorable.training.history import History
from cnn_explorable.training.run import Run, Snapshot


class Checkpoint:
    """Make it before the run's first step. If the file exists, the run goes on from there."""

    def __init__(self, path: Path, run: Run) -> None:
        self.path, self.run, self._fingerprint = path.expanduser(), run, _fingerprint(run)
        if self.path.exists():
            self._resume()
        else:
            self.save()  # so that a place that cannot be written fails before any training

    def save(self) -> None:
        memory = {f"memory{place}": a for place, a in enumerate(jax.tree.leaves(self.run.memory))}
        extra = {"fingerprint": self._fingerprint, **memory, **asdict(self.run.snapshot.history)}
        save_network(self.run.snapshot.network, self.path, extra=extra)

    def _resume(self) -> None:
        arguments, extra = read_network(self.path)
        if not np.array_equal(extra.get("fingerprint", []), self._fingerprint):
            raise InputError(
                f"{self.path.name} is not a checkpoint of this network, these examples and this "
                "recipe. Give another name, or delete the file to start again."
            )
        blanks, shape = jax.tree.flatten(self.run.memory)
        self.run.memory = jax.tree.unflatten(
            shape, [extra[f"memory{n}"] for n in range(len(blanks))]
        )
        history = History(*(extra[curve.name] for curve in fields(History)))
        self.run.snapshot = Snapshot(Network(**arguments), history)


def _fingerprint(run: Run) -> np.ndarray:
    """A hash of all that decides the result. Defaults are left out, so recipes can gain fields."""
    digest = hashlib.sha256(f"{run.recipe} {[str(layer) for layer in run.start.layers]}".encode())
    examples = run.feed.examples
    for array in (*jax.tree.leaves(run.start.weights), examples.images, examples.labels):
        digest.update(np.ascontiguousarray(array).data)
    return np.frombuffer(digest.digest(), np.uint8)
