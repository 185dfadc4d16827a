"""The `app` sub-command: the Explorer as a page without code."""

import argparse
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cnn_explorable.commands import add_model_options, open_network
from cnn_explorable.errors import InputError

_CODE = """\
from IPython.display import HTML, display
import cnn_explorable as cx
from cnn_explorable.widgets.core.heartbeat import Heartbeat

display(HTML({style!r}), cx.Explorer({network}), Heartbeat())
"""


def add_to(commands: Any) -> None:
    app = commands.add_parser("app", help="serve the Explorer as a page without code")
    app.set_defaults(run=_app)
    app.add_argument(
        "network",
        nargs="?",
        default="letters",
        metavar="NETWORK",
        help="digits, letters, letters-deep, or a model’s file (default: %(default)s)",
    )
    add_model_options(app)
    app.add_argument("--no-browser", action="store_true", help="only print the address")
    app.add_argument("--port", type=int, default=8866, help="the first port to try")
    app.add_argument(
        "--ip",
        default="127.0.0.1",
        help="the address to serve on: 0.0.0.0 lets other machines in (default: this one only)",
    )


def page_code(arguments: argparse.Namespace, folder: Path) -> str:
    """The page's one cell. A file is opened now, and each visitor gets a copy from `folder`."""
    from cnn_explorable.networks.architectures import ARCHITECTURES

    call = f"cx.pretrained({arguments.network!r})"
    if (name := arguments.network) not in ARCHITECTURES:
        if not Path(name).expanduser().exists():
            names = ", ".join(ARCHITECTURES)
            raise InputError(f"There is no file {name}. Give a model’s file, or one of {names}.")
        open_network(arguments, arguments.classes).save(path := folder / "network.safetensors")
        call = f"cx.load_network({str(path)!r})"
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return _CODE.format(style=f"<style>{style}</style>", network=call)


def _app(arguments: argparse.Namespace) -> None:
    if find_spec("voila") is None:
        raise InputError(
            'The app needs Voila. Run `pip install ".[app]"` in a clone, or `pip install voila`.'
        )
    if not 0 < arguments.port < 65536:
        raise InputError(f"--port is a number from 1 to 65535, not {arguments.port}.")
    with tempfile.TemporaryDirectory() as folder:
        code = page_code(arguments, Path(folder))
        from cnn_explorable.hosting.page import serve

        serve(code, arguments.ip, arguments.port, open_browser=not arguments.no_browser)
