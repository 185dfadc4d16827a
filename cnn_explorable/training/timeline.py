"""Networks from all through a run, within a budget of memory."""

from typing import NamedTuple

import jax

from cnn_explorable.networks.network import Network

MAX_BYTES = 100_000_000
_MOST = 60


class Moment(NamedTuple):
    step: int
    network: Network


class Timeline:
    """Always holds the first moment and the latest; the others thin out evenly."""

    def __init__(self, start: Network) -> None:
        self.moments = [Moment(0, start)]
        size = sum(array.nbytes for array in jax.tree.leaves(start.weights))
        self._room = max(2, min(_MOST, MAX_BYTES // max(size, 1)))

    def add(self, step: int, network: Network) -> None:
        moments = self.moments
        if step > moments[-1].step:
            moments.append(Moment(step, network))
        if len(moments) > self._room:
            inner = range(1, len(moments) - 1)
            del moments[min(inner, key=lambda n: moments[n + 1].step - moments[n - 1].step)]
