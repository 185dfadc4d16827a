"""The `cnn-explorable` command. Each sub-command imports what it needs, so `--help` is quick."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from cnn_explorable import chapters, commands
from cnn_explorable.errors import InputError
from cnn_explorable.hosting import app


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(list(sys.argv[1:] if argv is None else argv))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class's name may be in any script
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.run(arguments) or 0
    except (InputError, OSError) as error:
        options = re.sub(r"\b(scaling|classes|data)=(?=[ ,.;\[])(\[\.\.\.\])?", r"--\1", str(error))
        print(f"cnn-explorable: {options}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return commands.INTERRUPTED


def _parse(words: list[str]) -> argparse.Namespace:
    """`lab` leaves everything from its first unknown option on to Jupyter, values included."""
    parser = _parser()
    unknown = parser.parse_known_args(words)[1] if words[:1] == ["lab"] else []
    end = words.index(unknown[0]) if unknown and unknown[0].startswith("-") else len(words)
    return parser.parse_args(words[:end], argparse.Namespace(for_jupyter=words[end:]))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cnn-explorable",
        description="Draw a character in Jupyter and watch a convolutional network read it.",
        epilog="Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted.",
    )
    named = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = named.add_parser(
        "lab",
        help="copy the chapters out and open the first in JupyterLab",
        epilog="Other options go to Jupyter. Put them after FOLDER.",
        allow_abbrev=False,
    )
    lab.set_defaults(run=_lab)
    lab.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default="cnn-chapters",
        metavar="FOLDER",
        help="where your copy is kept; nothing there is overwritten (default: %(default)s)",
    )
    lab.add_argument("--no-browser", action="store_true", help="only print the address")
    lab.add_argument("--port", type=int, help="the port to serve on")
    lab.add_argument("--ip", help="the address to serve on (default: this computer only)")

    app.add_to(named)

    download = named.add_parser("download", help="fetch the full data sets, and check them")
    download.set_defaults(run=_download)
    download.add_argument(
        "name",
        nargs="?",
        choices=["digits", "letters"],
        help="digits: MNIST, 12 MB; letters: EMNIST, 562 MB of which 36 are kept (default: both)",
    )
    commands.add_to(named)
    return parser


def _lab(arguments: argparse.Namespace) -> None:
    source, folder = chapters.shipped_chapters(), arguments.folder.expanduser()
    first = chapters.first_chapter(source)
    for path in chapters.copy_chapters(source, folder):
        print(f"Kept your {path}. To get the original, rename or delete it.")
    print(f"Your chapters are in {folder.resolve()}", flush=True)
    given = {"port": arguments.port, "ip": arguments.ip}
    options = [f"--{name}={value}" for name, value in given.items() if value is not None]
    if arguments.no_browser:
        options.append("--no-browser")
    chapters.open_lab(folder, first, [*options, *arguments.for_jupyter])


def _download(arguments: argparse.Namespace) -> None:
    from cnn_explorable.data.catalogue import load_dataset

    for name in [arguments.name] if arguments.name else ["digits", "letters"]:
        print(load_dataset(name))


if __name__ == "__main__":
    sys.exit(main())
