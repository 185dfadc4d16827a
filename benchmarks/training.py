"""Training and prediction speed beside PyTorch, Keras and plain Flax, as Markdown tables.

    pip install -e ".[peers]"
    python benchmarks/training.py

Each framework has a process of its own. They take turns, so that none is timed beside another.
Linux only, since it pins the processes to cores.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from report import head, row
from shapes import OURS, PUBLISHED, TAUGHT, Shape, random_shape

PEERS = ("pytorch", "keras", "flax")
# By default glibc gives PyTorch's buffers back at every step, which slows it a good deal.
PEER_SETTINGS = {
    "MALLOC_MMAP_THRESHOLD_": "1000000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}


class Case(NamedTuple):
    task: str
    name: str
    batch: int
    shape: Shape
    target: float  # times the fastest of `peers`
    peers: tuple[str, ...] = ("pytorch",)


def cases(first_seed: int) -> list[Case]:
    digits, letters = OURS.values()
    named = [(name, 64, shape) for name, shape in (TAUGHT | PUBLISHED).items()]
    seeds = range(first_seed, first_seed + 20)
    drawn = [(f"random {seed}", *random_shape(seed)[::-1]) for seed in seeds]
    read = [(name, 128, shape) for name, _, shape in (*named, *drawn)]
    return [
        *(Case("train", "digits", batch, digits, 2, PEERS) for batch in (32, 128)),
        *(Case("train", "letters", batch, letters, 1.3, PEERS) for batch in (32, 128)),
        *(Case("train", *each, 1.2) for each in named),
        *(Case("train", *each, 1) for each in drawn),
        *(Case("predict", name, 128, shape, 1.2) for name, shape in OURS.items()),
        *(Case("predict", *each, 1.2) for each in read),
    ]


class Contender:
    def __init__(self, name: str, python: str, cores: set[int]) -> None:
        self.process = subprocess.Popen(
            [python, Path(__file__).with_name("contenders.py"), name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ if name == "ours" else os.environ | PEER_SETTINGS,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )

    def speed(self, case: Case, seconds: float, **options: float) -> float:
        asked = [case.task, case.shape, case.batch, seconds, options]
        print(json.dumps(asked), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def table(cores: set[int], arguments: argparse.Namespace) -> None:
    pythons = dict.fromkeys(("ours", "flax"), sys.executable)
    pythons |= dict.fromkeys(("pytorch", "keras"), arguments.peers_python)
    contenders = {name: Contender(name, python, cores) for name, python in pythons.items()}
    print(f"\nImages a second on {len(cores)} {'cores' if len(cores) > 1 else 'core'}:\n")
    head("task", "network", "batch", "ours", "PyTorch", "Keras", "Flax", "ratio", "target")
    every, drawn = cases(arguments.seed), {}
    for case in every:
        if not re.search(arguments.only, f"{case.task} {case.name} {case.batch}"):
            continue
        names = ("ours", "pytorch") if arguments.pytorch_only else ("ours", *case.peers)
        rounds = [
            [contenders[name].speed(case, arguments.seconds) for name in names]
            for _ in range(arguments.rounds)
        ]
        speeds = dict(zip(names, map(median, zip(*rounds, strict=True)), strict=True))
        ratio = speeds["ours"] / max(speeds[name] for name in names[1:])
        cells = [f"{speeds[name]:,.0f}" if name in speeds else "" for name in ("ours", *PEERS)]
        verdict = f"{case.target:g}×, {'met' if ratio >= case.target else 'missed'}"
        row(*case[:3], *cells, f"{ratio:.2f}×", verdict)
        if case.name.startswith("random"):
            drawn.setdefault(case.task, []).append(ratio)
    for task, ratios in drawn.items():
        spread = f"from {min(ratios):.2f}× to {max(ratios):.2f}×"
        print(f"\nRandom networks, {task}: {spread}; geometric mean {geometric_mean(ratios):.2f}×.")
    for case in (every[0], every[3]) if re.search(arguments.only, "augmentation") else ():
        ratio = median(
            contenders["ours"].speed(case, arguments.seconds)
            / contenders["ours"].speed(case, arguments.seconds, augmentation=1)
            for _ in range(3 * arguments.rounds)
        )
        print(f"\nAugmentation adds {ratio - 1:.0%} to {case.name}, batch {case.batch}.")
    for contender in contenders.values():
        contender.process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--peers-python", default=sys.executable, help="where torch and keras are")
    parser.add_argument("--seconds", type=float, default=0.5, help="about how long an epoch takes")
    parser.add_argument("--seed", type=int, default=100, help="of the first random network")
    parser.add_argument("--pytorch-only", action="store_true", help="leave out Keras and Flax")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many is shown")
    parser.add_argument("--only", default="", help='cases that match this, such as "train digits"')
    parser.add_argument("--cores", choices=("one", "all"), help="default: both in turn")
    arguments = parser.parse_args()
    every = os.sched_getaffinity(0)
    for name, cores in (("one", {min(every)}), ("all", every)):
        if arguments.cores in (None, name):
            table(cores, arguments)


if __name__ == "__main__":
    main()
