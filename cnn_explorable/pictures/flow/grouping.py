"""Which layers share a column, when there is no room for a column each."""

from collections.abc import Sequence
from itertools import pairwise

from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    Pool,
)
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.stages import Stage

_SLIGHT = 2  # joining layers up to this rank hides little


def grouped(stages: Sequence[Stage], roomy: int, most: int) -> list[list[Stage]]:
    """At most `roomy` runs of stages if slight joins can do that, and never more than `most`."""
    groups = [[stage] for stage in stages]
    for rank in range(6):
        if rank and len(groups) <= (roomy if rank <= _SLIGHT else most):
            break
        joined = groups[:1]
        for group in groups[1:]:
            if _rank(joined[-1][-1], group[0]) == rank:
                joined[-1] += group
            else:
                joined.append(group)
        groups = joined
    while len(groups) > most:  # a deep network: the two shortest neighbours
        sizes = [len(first) + len(second) for first, second in pairwise(groups)]
        place = sizes.index(min(sizes))
        groups[place : place + 2] = [groups[place] + groups[place + 1]]
    return groups


def _rank(before: Stage, stage: Stage) -> int | None:
    """The lower, the sooner `stage` joins the column of the one before it."""
    match before.layer, stage.layer:
        case (_, Flatten() | Dropout()) | (Rescale(), Conv()):
            return 0
        case Dense() | BatchNorm(), Activation():
            return 1
        case Activation() | BatchNorm(), Pool():
            return 2
        case Pool(), Activation():
            return 2
        case Conv(), BatchNorm():
            return 4
        case _, BatchNorm():
            return 3
        case _, Activation() | Pool():
            return 5
    return None
