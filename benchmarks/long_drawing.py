"""The browser's memory in each minute of drawing on the letter Explorer without a pause.

python benchmarks/long_drawing.py

The page draws by itself, so that no debugger is attached to keep records of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from report import head, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser.lab import CHROMIUM, QUIET, command, running_server

CELL = """import cnn_explorable as cx
explorer = cx.Explorer()
explorer.state.observe(lambda _: print(end=".", file=log, flush=True), "reading")
log = open("frames", "w")
explorer"""
DRAW = """(paper) => {
    paper.setPointerCapture = () => {};
    let moves = 0;
    setInterval(() => {
        const {x, y, width} = paper.getBoundingClientRect(), turn = (moves % 60) / 6 + 3;
        const at = (wave) => width * (0.5 + (turn / 32) * wave(turn + moves / 500));
        const place = {clientX: x + at(Math.cos), clientY: y + at(Math.sin)};
        const send = (kind) => paper.dispatchEvent(new PointerEvent(kind, place));
        if (moves++ % 60) return send("pointermove");
        send("lostpointercapture");
        paper.closest(".cx-paper").nextElementSibling.click();
        send("pointerdown");
    }, 16);
}"""


def start_drawing(server, profile: Path) -> None:
    while not (file := profile / "DevToolsActivePort").exists():
        time.sleep(0.5)
    with sync_playwright() as playwright:
        address = f"http://127.0.0.1:{file.read_text().split()[0]}"
        page = playwright.chromium.connect_over_cdp(address).contexts[0].pages[0]
        server.open(page, server.write([CELL]))
        command(page, "notebook:run-all-cells")
        page.locator(".cx-paper canvas").evaluate(DRAW)


if __name__ == "__main__":
    head("minute", "frames", "MB")
    with tempfile.TemporaryDirectory() as name, running_server(folder := Path(name)) as server:
        options = ["--headless", "--window-size=1440,900", "--remote-debugging-port=0", *QUIET]
        options += [
            f"--user-data-dir={folder / '.browser'}",
            *["--no-sandbox"] * (not os.geteuid()),
        ]
        with psutil.Popen([CHROMIUM, *options], stderr=subprocess.DEVNULL) as browser:
            try:
                start_drawing(server, folder / ".browser")
                for minute in range(1, 11):
                    time.sleep(60)
                    used = sum(
                        each.memory_full_info().pss for each in [browser, *browser.children(True)]
                    )
                    row(minute, (folder / "frames").stat().st_size, f"{used / 1e6:.0f}")
            finally:
                browser.terminate()
