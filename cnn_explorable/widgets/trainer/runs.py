"""A Trainer's runs: their names, and the memory that they may take."""

import math
from collections.abc import Iterator

from cnn_explorable.networks.network import Network
from cnn_explorable.training.timeline import Moment
from cnn_explorable.widgets.trainer.kept_run import KeptRun

MAX_BYTES = 150_000_000


class Runs:
    """`rows` also has those that were removed, which can be put back until the next is added."""

    def __init__(self) -> None:
        self.rows: list[KeptRun] = []

    def __iter__(self) -> Iterator[KeptRun]:
        return (run for run in self.rows if not run.removed)

    def add(self, run: KeptRun) -> None:
        run.number = self.rows[-1].number + 1 if self.rows else 1
        self.rows = [*self, run]

    def find(self, network: Network) -> tuple[KeptRun, Moment] | None:
        held = ((run, moment) for run in self for moment in run.timeline.moments)
        return next((pair for pair in held if pair[1].network is network), None)

    def name_all(self) -> None:
        """The first run is named by its optimiser and rate; others by how they differ from it."""
        first = next((run for run in self if run.recipe), None)
        for run in self:
            words = []
            if run is first:
                words = [run.labels["optimiser"], f"rate {run.labels['rate']}"]
            elif first and run.recipe:
                differing = (
                    item for item in run.labels.items() if item not in first.labels.items()
                )
                words = [f"{name} {value}" for name, value in differing]
                if not (words or run.note):
                    words = [f"as run {first.number}"]
            changes = run.recipe.rate_changes if run.recipe else ()
            words += [f"then rate {rate:g}" for _, rate in changes[-1:]]
            run.name = f"{run.number}: {', '.join(filter(None, [*words, run.note]))}"

    def fit_in_memory(self, shown: KeptRun, moment: Moment) -> None:
        """Thin the timelines, oldest first. Only then let the oldest final weights go."""
        if self._bytes() <= MAX_BYTES:  # as in most frames, which need not count again for each run
            return
        others = [run for run in self.rows if run is not shown]
        for run in (*others, shown):
            while self._bytes() > MAX_BYTES and run.timeline.thin(keep=moment):
                pass
        for run in sorted(others, key=lambda run: not run.removed):
            if run.origin and self._bytes() > MAX_BYTES:
                run.let_weights_go()

    def _bytes(self) -> int:
        networks = {moment.network for run in self.rows for moment in run.timeline.moments}
        networks |= {run.origin.network for run in self.rows if run.origin}
        arrays = (
            array for each in networks for own in each.weights.values() for array in own.values()
        )
        return sum(4 * math.prod(array.shape) for array in arrays)
