"""From the small operations of a traced or exported model to a chain of steps.

One layer may take several operations, as GELU does. So a graph is cut wherever everything passes
through one value, and a piece that no reader knows is recognised by what it does to a probe.
"""

import itertools
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks import layers
from cnn_explorable.networks.importing.description import (
    BRANCHES,
    UNKNOWN,
    Affine,
    Ending,
    Step,
    naming,
)

# Small and large values of both signs tell any two activations apart.
_PROBE = np.array([-1, 1, -7, 7, -0.3, 0.3, -2.5, 2.5, 40, -40, 0.05, -0.05, 600], np.float32)
_PROBES = np.array([_PROBE, _PROBE / 300])  # softmax shows only among small ones
_MOST_PIECES = 4  # of one activation
_ACTIVATIONS = (
    *(layers.ReLU(), layers.ReLU6(), layers.Sigmoid(), layers.Tanh(), layers.ELU(), layers.SELU()),
    *(layers.GELU(), layers.GELU(approximate=True), layers.SiLU()),
)


class Node(NamedTuple):
    """An operation. `reads` are its inputs that come from the image; the first has `shape`."""

    name: str
    reads: Sequence[Hashable]
    writes: Hashable
    shape: tuple[int, ...]
    operation: Any


def steps_of(
    nodes: list[Node],
    result: Hashable,
    read: Callable[[Node], list[Step] | None],
    run: Callable[[list[Node], np.ndarray], Any],
) -> list[Step]:
    """`read` gives a node's steps, if it knows them. `run` takes values through some nodes."""
    pieces, steps = _pieces(nodes, result), []
    while pieces:
        first, last = pieces[0][0], pieces[0][-1]
        with naming(first.name):
            known = read(first) if first is last and len(first.reads) == 1 else None
        count = 1
        while known is None and count <= min(len(pieces), _MOST_PIECES):
            joined = [node for piece in pieces[:count] for node in piece]
            operation = _recognised(joined, run)
            known, count = (
                ([Step(first.name, operation)], count) if operation else (None, count + 1)
            )
        if known is None:
            with naming(last.name):
                raise InputError(UNKNOWN if first.name == last.name else BRANCHES)
        steps += known
        del pieces[:count]
    return steps


def _pieces(nodes: list[Node], result: Hashable) -> list[list[Node]]:
    """The nodes that lead to `result`, in runs that each take one value and give one."""
    pieces: list[list[Node]] = []
    needed = {result}
    for node in reversed(nodes):
        if node.writes in needed:
            pieces += [[]] * (len(needed) == 1)
            pieces[-1].insert(0, node)
            needed = needed - {node.writes} | set(node.reads)
    return pieces[::-1]


def _recognised(
    nodes: list[Node], run: Callable[..., Any]
) -> layers.Layer | Affine | Ending | None:
    probe = np.array([np.resize(each, nodes[0].shape) for each in _PROBES])
    try:
        with np.errstate(all="ignore"):
            found = np.array([run(nodes, each.copy()) for each in probe], float)
    except Exception:  # whatever cannot take a probe is no activation
        return None
    if found.shape != probe.shape:
        return None
    logs = probe - np.logaddexp.reduce(probe.astype(float), axis=-1, keepdims=True)
    others: list[Any] = [(Affine(), probe), (Ending("softmax"), np.exp(logs))]
    others.append((Ending("log_softmax"), logs))
    activations = list(_ACTIVATIONS)
    with suppress(InputError):
        activations.append(layers.LeakyReLU(float(f"{-found.flat[0]:.6g}")))
    answers = ([np.resize(row, nodes[0].shape) for row in a.function(_PROBES)] for a in activations)
    rivals = itertools.chain(others, zip(activations, answers, strict=True))
    return next((each for each, own in rivals if np.allclose(found, own, 1e-5, 1e-5)), None)
