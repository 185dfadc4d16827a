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
from statistics import median
from typing import NamedTuple

from report import head, row
from shapes import SHAPES

PEERS = ("pytorch", "keras", "flax")
# By default glibc gives PyTorch's buffers back at every step, which slows it a good deal.
PEER_SETTINGS = {
    "MALLOC_MMAP_THRESHOLD_": "1000000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}


class Case(NamedTuple):
    task: str
    shape: str
    batch: int
    target: float  # times the fastest of `peers`
    peers: tuple[str, ...] = ("pytorch",)


CASES = [
    *(Case("train", "digits", batch, 2, PEERS) for batch in (32, 128)),
    *(Case("train", "letters", batch, 1.5, PEERS) for batch in (32, 128)),
    *(Case("train", shape, batch, 1) for shape in ("digits", "letters") for batch in (10, 64, 256)),
    *(Case("train", shape, 64, 1) for shape in list(SHAPES)[2:]),
    *(Case("predict", shape, 128, 1.5) for shape in ("digits", "letters")),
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

    def speed(self, case: Case, images: int, **options: float) -> float:
        count = images * (2 if case.task == "predict" else 1) // case.batch * case.batch
        print(json.dumps([*case[:3], count, options]), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def table(cores: set[int], arguments: argparse.Namespace) -> None:
    pythons = dict.fromkeys(("ours", "flax"), sys.executable)
    pythons |= dict.fromkeys(("pytorch", "keras"), arguments.peers_python)
    contenders = {name: Contender(name, python, cores) for name, python in pythons.items()}
    print(f"\nImages a second on {len(cores)} {'cores' if len(cores) > 1 else 'core'}:\n")
    head("task", "network", "batch", "ours", "PyTorch", "Keras", "Flax", "ratio", "target")
    for case in CASES:
        if not re.search(arguments.only, f"{case.task} {case.shape} {case.batch}"):
            continue
        names = ("ours", *case.peers)
        rounds = [
            [contenders[name].speed(case, arguments.images) for name in names]
            for _ in range(arguments.rounds)
        ]
        speeds = dict(zip(names, map(median, zip(*rounds, strict=True)), strict=True))
        ratio = speeds["ours"] / max(speeds[name] for name in case.peers)
        cells = [f"{speeds[name]:,.0f}" if name in speeds else "" for name in ("ours", *PEERS)]
        verdict = f"{case.target:g}×, {'met' if ratio >= case.target else 'missed'}"
        row(*case[:3], *cells, f"{ratio:.2f}×", verdict)
    for case in (CASES[0], CASES[3]) if re.search(arguments.only, "augmentation") else ():
        ratio = median(
            contenders["ours"].speed(case, arguments.images)
            / contenders["ours"].speed(case, arguments.images, augmentation=1)
            for _ in range(3 * arguments.rounds)
        )
        print(f"\nAugmentation adds {ratio - 1:.0%} to {case.shape}, batch {case.batch}.")
    for contender in contenders.values():
        contender.process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--peers-python", default=sys.executable, help="where torch and keras are")
    parser.add_argument("--images", type=int, default=4096, help="in each timed epoch")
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
