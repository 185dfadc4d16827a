"""Real JupyterLab in real Chromium, for the browser tests, the benchmarks and the screenshots."""

import io
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
NO_CHROMIUM = "No Chromium on the PATH. Install one, or name it in the variable CHROMIUM."
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}
}
_FOR_TESTS = ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
_BINDER = Path(__file__).parents[2] / "binder/jupyter_server_config.json"
OUR_LAB = ["cnn_explorable.cli", "lab", ".", *_FOR_TESTS]
AS_ON_BINDER = ["jupyterlab", f"--config={_BINDER}", *_FOR_TESTS]
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason=NO_CHROMIUM)
expect.set_options(timeout=30_000)


class Lab:
    def __init__(self, folder, port, token, browser):
        self.folder, self.port, self.token, self.browser = folder, port, token, browser

    def request(self, path, method="GET"):
        address = f"http://127.0.0.1:{self.port}/{path}?token={self.token}"
        with urllib.request.urlopen(urllib.request.Request(address, method=method)) as reply:
            return reply.read()

    @contextmanager
    def notebook(self, cells, port=None, wait=True, **screen):
        """A page on a new notebook of `cells` (sources, or a notebook), with all of them run.

        Without `wait`, the cells may still be running.
        """
        with self.page(**screen) as page:
            self.open(page, self.write(cells), port)
            run_all = "jupyterapp.commands.execute('notebook:run-all-cells')"
            page.evaluate(run_all if wait else f"void {run_all}")
            yield page

    def write(self, cells):
        """Gives the notebook's name."""
        name = f"{secrets.token_hex(4)}.ipynb"
        if isinstance(cells, list):
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            listed = [nbformat.v4.new_code_cell(source) for source in cells]
            cells = nbformat.v4.new_notebook(cells=listed, metadata=kernel)
        nbformat.write(cells, self.folder / name)
        return name

    def open(self, page, name, port=None):
        space = f"lab/workspaces/{name[:8]}/tree/{name}"
        page.goto(f"http://127.0.0.1:{port or self.port}/{space}?token={self.token}")
        wait_for_kernel(page)

    @contextmanager
    def page(self, **screen):
        """A blank one. Every kernel ends with it."""
        context = self.browser.new_context(**{"viewport": {"width": 1440, "height": 1500}} | screen)
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(error.stack or str(error)))
        page.console = []
        page.on("console", lambda message: page.console.append(message))
        try:
            yield page
        finally:
            context.close()
            for session in json.loads(self.request("api/sessions")):
                self.request(f"api/sessions/{session['id']}", "DELETE")


def wait_for_kernel(page):
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", timeout=90_000)


def command(page, name, **arguments):
    # Its result may be a whole notebook panel, which is too much to send back.
    run = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
    page.evaluate(run, [name, arguments])


def in_kernel(page, expression):
    """The value of a Python expression in the notebook's kernel, through JSON."""
    script = """async (code) => {
        const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
        const request = kernel.requestExecute({code: "", user_expressions: {code}});
        return (await request.done).content.user_expressions.code;
    }"""
    reply = page.evaluate(script, f"__import__('json').dumps({expression}).encode().hex()")
    assert reply["status"] == "ok", reply
    return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))


def place(locator, x, y):
    """The page position of a point given as shares of an element."""
    box = locator.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def card_in(page, cell):
    """JupyterLab may leave a cell out of the page until it is scrolled into view."""
    page.evaluate("n => jupyterapp.shell.currentWidget.content.scrollToItem(n, 'start')", cell)
    card = page.locator(f"[data-windowed-list-index='{cell}'] .cx-card").first
    card.wait_for()
    return card


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"), int)


def draw(card, strokes, steps=12, lift=True):
    """Draw with the mouse; strokes are in shares of the pad."""
    paper, mouse = card.locator(".cx-paper canvas"), card.page.mouse
    paper.scroll_into_view_if_needed()
    for stroke in strokes:
        mouse.move(*place(paper, *stroke[0]))
        mouse.down()
        for point in stroke[1:]:
            mouse.move(*place(paper, *point), steps=steps)
        if lift:
            mouse.up()


@contextmanager
def running_lab(folder, program=OUR_LAB):
    with running_server(folder, program) as server, with_browser(server) as lab:
        yield lab


@contextmanager
def with_browser(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield Lab(server.folder, server.port, server.token, browser)


@contextmanager
def running_server(folder, program=OUR_LAB):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name, values in SETTINGS.items():
        path = folder / ".home/lab/user-settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(homes, str(folder / ".home"))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", *program, *options],
            cwd=folder,
            env=environment | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
        try:
            lab = Lab(folder, port, token, browser=None)
            for _ in range(900):
                with suppress(OSError):
                    lab.request("api/status")
                    break
                time.sleep(0.2)
            yield lab
        finally:
            server.terminate()
            server.wait(30)
