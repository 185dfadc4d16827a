"""The quick recipes' time and test accuracy, each seed in a new process. Needs the full data.

python benchmarks/quick.py
"""

import subprocess
import sys
import time
from dataclasses import replace

from report import head, row

import cnn_explorable as cx


def measure(name: str, seed: int) -> None:
    data, build = cx.load_dataset(name), cx.digit_network if name == "digits" else cx.letter_network
    network, recipe, train = (
        build(seed=seed),
        replace(cx.recipe(name, "quick"), seed=seed),
        cx.train,
    )
    began = time.perf_counter()
    result = train(network, data.train, recipe, progress=False)
    seconds = time.perf_counter() - began
    right = result.network.evaluate(data.test).right
    cut = f"{right[:14_800].mean():.2%}" if name == "letters" else ""
    row(name, seed, f"{seconds:.1f} s", f"{right.mean():.2%}", cut)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        head("network", "seed", "`cx.train`", "test set", "first 14,800 rows")
        for name in ("digits", "letters"):
            for seed in "012":
                subprocess.run([sys.executable, __file__, name, seed], check=True)
