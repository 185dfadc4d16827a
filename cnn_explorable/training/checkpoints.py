"""A run on disk: a weights file that also holds the optimiser's state and the curves."""

import hashlib
from pathlib import Path

import jax
import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.storage import encode_network, read_network, save_file
from cnn_explorable.training.history import CURVES, History
from cnn_explorable.training.run import Run


class Checkpoint:
    """Make it before the run's first step. If the file exists, the run goes on from there."""

    def __init__(self, path: Path, run: Run) -> None:
        self.path, self.run = path.expanduser(), run
        # A recipe prints without its defaults, so recipes can gain fields.
        words = f"{run.recipe} {[str(layer) for layer in run.start.layers]}"
        examples, weights = run.batches.examples, jax.tree.leaves(run.start.weights)
        self._hashes = {"fingerprint": _hash(words, *weights, examples.images, examples.labels)}
        if run.validation is not None:
            self._hashes["validation"] = _hash("", run.validation.images, run.validation.labels)
        if self.path.exists():
            self._resume()
        else:
            self.save()  # so that a place that cannot be written fails before any training

    def save(self) -> None:
        snapshot, state = self.run.snapshot, jax.tree.leaves(self.run.optimizer_state)
        extra = {f"memory{place}": array for place, array in enumerate(state)}
        extra |= {name: getattr(snapshot.history, name) for name in CURVES}
        save_file(self.path, encode_network(snapshot.network, extra=extra | self._hashes))

    def _resume(self) -> None:
        arguments, extra = read_network(self.path)
        saved = Network(**arguments)
        if difference := self._difference(saved, extra):
            raise InputError(
                f"{self.path.name} is not a checkpoint of this run: {difference}. "
                "Give another name, or delete the file to start again."
            )
        blanks, structure = jax.tree.flatten(self.run.optimizer_state)
        state = jax.tree.unflatten(structure, [extra[f"memory{n}"] for n in range(len(blanks))])
        if len(extra["loss"]):
            self.run.move_to(saved.weights, state, History(*(extra[name] for name in CURVES)))

    def _difference(self, saved: Network, extra: dict[str, np.ndarray]) -> str | None:
        run, hashes = self.run, self._hashes
        if not np.array_equal(extra.get("fingerprint", []), hashes["fingerprint"]):
            return "it is of another network, other examples or another recipe"
        if saved.classes != run.start.classes:
            return f"its classes are {' '.join(saved.classes)}, not {' '.join(run.start.classes)}"
        if len(extra["loss"]) and saved.framing != run.framing:
            return "its images were framed in another way"
        both_validate = "validation" in extra and "validation" in hashes
        if both_validate and not np.array_equal(extra["validation"], hashes["validation"]):
            return "its curves are of other validation images"
        return None


def _hash(words: str, *arrays: np.ndarray) -> np.ndarray:
    digest = hashlib.sha256(words.encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return np.frombuffer(digest.digest(), np.uint8)
