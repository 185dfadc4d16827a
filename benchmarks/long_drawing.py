"""The browser's memory in each minute of drawing on the letter Explorer without a pause.

python benchmarks/long_drawing.py
"""

import tempfile
import time
from pathlib import Path

import psutil
from latency import EXPLORER, LAPTOP, ready, running_lab
from report import head, row


def browser_megabytes() -> float:
    parts = (each for each in psutil.Process().children(True) if "chrom" in each.name())
    return sum(each.memory_full_info().pss for each in parts) / 1e6


if __name__ == "__main__":
    head("minute", "strokes", "MB")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(Path(folder)) as lab,
        lab.notebook([EXPLORER.format("letters")], **LAPTOP) as page,
    ):
        (first, *others), strokes = ready(page), 0
        for minute in range(1, 11):
            end = time.monotonic() + 60
            while time.monotonic() < end:
                page.get_by_role("button", name="Clear").click()
                page.mouse.move(*first)
                page.mouse.down()
                for point in others:
                    page.mouse.move(*point)
                page.mouse.up()
                strokes += 1
            row(minute, strokes, f"{browser_megabytes():.0f}")
