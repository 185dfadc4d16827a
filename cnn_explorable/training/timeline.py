"""Networks from all through a run."""

from typing import NamedTuple

from cnn_explorable.networks.network import Network

_MOST = 100


class Moment(NamedTuple):
    step: int
    network: Network


class Timeline:
    """Always holds the first moment and the latest. Early ones, which differ most, lie closest."""

    def __init__(self, start: Network) -> None:
        self.moments = [Moment(0, start)]

    def add(self, step: int, network: Network) -> None:
        if step > self.moments[-1].step:
            self.moments.append(Moment(step, network))
        if len(self.moments) > _MOST:
            self.thin()

    def thin(self, keep: Moment | None = None) -> bool:
        """Drop the moment that will be missed least, if there is one to drop."""
        places = [moment.step ** (1 / 3) for moment in self.moments]
        inner = [n for n in range(1, len(places) - 1) if self.moments[n] is not keep]
        if inner:
            del self.moments[min(inner, key=lambda n: places[n + 1] - places[n - 1])]
        return bool(inner)
