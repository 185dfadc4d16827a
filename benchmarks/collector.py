"""How well the Collector's network learns five classes from a few drawings, and how fast.

    python benchmarks/collector.py PEN.jsonl

The file is as for handwriting.py. Its drawings are only read: the network learns from the
project's generated handwriting, so every drawing that is scored is in another hand.
"""

import argparse
import json
import string
import time
from pathlib import Path

import numpy as np
from report import head, row

import cnn_explorable as cx
from cnn_explorable.ink.glyphs import handwrite
from cnn_explorable.training.new_classes import examples_of, first_guess, train_new_classes
from cnn_explorable.widgets.core.jobs import to_the_end

CLASSES, TRIALS = 5, 8
UPRIGHT, SIDEWAYS, MIRRORED = np.eye(2), [[0, 1], [-1, 0]], [[0, 1], [1, 0]]
SYMBOLS = {
    "digits": (string.digits, UPRIGHT),
    "capitals on their side": (string.ascii_uppercase, SIDEWAYS),
    "small letters mirrored in the diagonal": (string.ascii_lowercase, MIRRORED),
}


def trial(pen: list[dict], symbols: str, count: int, seed: int) -> tuple[int, int, int, float]:
    """How many were scored, how many were right before and after training, and its seconds."""
    (characters, turn), rng = SYMBOLS[symbols], np.random.default_rng(seed)
    names = rng.choice(list(characters), CLASSES, replace=False).tolist()

    def turned(strokes: list) -> cx.Drawing:
        return cx.Drawing([np.array(stroke) @ turn for stroke in strokes])

    taught = {n: [turned(handwrite(n, rng).strokes) for _ in range(count)] for n in names}
    real = examples_of({n: [turned(p["strokes"]) for p in pen if p["label"] == n] for n in names})
    began = time.process_time()
    trained = to_the_end(train_new_classes(taught))
    seconds = time.process_time() - began
    before, after = (n.evaluate(real).accuracy * len(real) for n in (first_guess(taught), trained))
    return len(real), round(before), round(after), seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pen", type=Path)
    lines = parser.parse_args().pen.read_text("utf-8").splitlines()
    pen = [json.loads(line) for line in lines if line.strip()]
    head("symbols", "drawings a class", "scored", "first guess", "trained", "worst trial", "time")
    times = []
    for symbols in SYMBOLS:
        for count in (3, 5):
            trials = np.array([trial(pen, symbols, count, seed) for seed in range(TRIALS)])
            scored, before, after, seconds = trials.T
            shares = before.sum() / scored.sum(), after.sum() / scored.sum(), min(after / scored)
            figures = [f"{share:.1%}" for share in shares]
            row(symbols, count, int(scored.sum()), *figures, f"{np.median(seconds):.1f} s")
            times += list(seconds)
    print(f"\nThe first training, which loads and compiles: {times[0]:.1f} s of process time")


if __name__ == "__main__":
    main()
