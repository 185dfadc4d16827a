"""Serving one cell through Voila, which is an optional extra."""

import os
import secrets
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from tornado.web import RequestHandler
from traitlets.config import Config
from voila.app import Voila

# Voila's page asks a CDN for icons that we do not use, and would wait for it in an offline room.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws:; frame-ancestors 'self'"


def _set_xsrf_cookie(request: RequestHandler, **_: object) -> None:
    """Without it, a page that is closed or reloaded is not allowed to stop its kernel."""
    request.xsrf_token  # noqa: B018 - reading it sets the cookie


_SETTINGS = {
    "VoilaConfiguration": {
        "prelaunch_hook": _set_xsrf_cookie,
        "allow_template_override": "NO",
        "extension_denylist": ["jupyterlab-plotly"],
    },
    # A tablet that goes to sleep never says goodbye, and each page has a kernel of its own.
    "MappingKernelManager": {"cull_idle_timeout": 600, "cull_interval": 60},
}


class SignIn(RequestHandler):
    """One box, whose form puts the token in the address."""

    def get(self) -> None:
        self.render("sign_in.html", refused="token=" in self.get_argument("next", ""))


class Page(Voila):
    """Voila leaves a token that it was given out of the addresses that it prints and opens."""

    def init_handlers(self) -> list[Any]:
        return [("/login", SignIn), *super().init_handlers()]

    @property
    def display_url(self) -> str:
        return super().display_url.removesuffix("...") + quote(self.token)

    def launch_browser(self) -> None:
        host = "localhost" if self.ip in ("", "0.0.0.0") else self.ip
        address = f"{self._url(host)}?token={quote(self.token)}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def serve(code: str, ip: str, port: int, *, open_browser: bool) -> None:
    """Run until interrupted. There is always a token: any web page can reach a loopback port."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # a "python3" kernel from elsewhere would lack us
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code)], metadata={"kernelspec": kernel}
    )
    # Voila also serves the pictures that lie beside the notebook, so nothing may.
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, path := Path(folder) / "Explorer.ipynb")
        page = Page(
            config=Config(_SETTINGS),
            config_file_paths=[],  # or a voila.json nearby could change the address or the token
            ip=ip,
            port=port,
            token=os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(12),
            open_browser=open_browser,
            tornado_settings={"headers": {"Content-Security-Policy": _POLICY}},
        )
        page.initialize([str(path)])
        page.start()
