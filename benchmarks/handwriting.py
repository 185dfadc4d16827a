"""How well the shipped networks read other people's pen drawings and photos.

    python benchmarks/handwriting.py FOLDER [--lines COUNT]

FOLDER holds either or both of:
  pen/*.jsonl   a drawing a line: {"label": "a", "strokes": [[[x, y], ...], ...]}, y down
  photos/*      pictures of one character each; a file's name starts with its character

--lines puts that many lines together from each pen collection, and from MNIST's test images, and
scores `read_line` on them instead. A line is in one hand if the drawings name a "writer".
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from composed_lines import score_lines

import cnn_explorable as cx

Samples = list[tuple[str, cx.Drawing | Path]]


def collections(folder: Path) -> Iterator[tuple[str, Samples]]:
    for path in sorted(folder.glob("pen/*.jsonl")):
        rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
        yield path.stem, [(str(row["label"]), cx.Drawing(row["strokes"])) for row in rows]
    if photos := sorted(folder.glob("photos/[!.]*")):
        yield "photos", [(path.name[0], path) for path in photos]


def answer(network: cx.Network, source: cx.Drawing | Path) -> str:
    try:
        return network.read(source).label
    except cx.InputError:
        return "refused"


def report(title: str, pairs: list[tuple[str, str]]) -> None:
    misses = Counter(f"{truth}>{read}" for truth, read in pairs if truth.upper() != read)
    right = len(pairs) - misses.total()
    commonest = ", ".join(f"{miss} {count}" for miss, count in misses.most_common(6))
    print(f"{title:<32}{right:>6}/{len(pairs):<6}{right / len(pairs):>7.1%}  {commonest}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--letters", default="letters", help="the pretrained letter network")
    parser.add_argument("--lines", type=int, metavar="COUNT", help="lines of each kind")
    arguments = parser.parse_args()
    found = list(collections(arguments.folder))
    if not found:
        parser.error(f"{arguments.folder} holds neither pen/*.jsonl nor photos/")

    digits, letters = cx.pretrained("digits"), cx.pretrained(arguments.letters)
    if arguments.lines:
        return score_lines(arguments.folder, digits, letters, arguments.lines)
    kinds = {
        "digits": str.isdigit,
        "capitals": str.isupper,
        "lower case": str.islower,
        "letters, both cases": str.isalpha,
    }
    for name, samples in found:
        pairs = [
            (label, answer(digits if label.isdigit() else letters, source))
            for label, source in samples
        ]
        for kind, belongs in kinds.items():
            if chosen := [pair for pair in pairs if belongs(pair[0])]:
                report(f"{name} {kind}", chosen)


if __name__ == "__main__":
    main()
