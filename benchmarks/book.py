"""The book on a machine like Binder's: one core and 2 GB. Needs Linux and Chromium.

    python benchmarks/book.py                      # each chapter alone, then the walk
    python benchmarks/book.py walk --hurry 5       # moves on after 5 s, finished or not

The chapters use the full data sets if they are on disk, and otherwise the starter sets.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import nbclient
import nbformat
import psutil
from report import head, row

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from browser.lab import Lab, command, running_lab, wait_for_kernel  # noqa: E402

CORE = [max(os.sched_getaffinity(0))]
SHOWN = ".jp-NotebookPanel:not(.lm-mod-hidden)"
# getrusage would count the peak of the process that started the kernel, too.
USAGE = """import pathlib, re, time
status = pathlib.Path("/proc/self/status").read_text()
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", status)[1])"""


def each_alone(chapters: list[Path]) -> None:
    head("chapter", "time", "process time", "peak memory")
    cores = psutil.Process().cpu_affinity()
    psutil.Process().cpu_affinity(CORE)  # the kernels inherit it
    for path in chapters:
        notebook, began = nbformat.read(path, 4), time.perf_counter()
        notebook.cells.append(nbformat.v4.new_code_cell(USAGE))
        nbclient.execute(notebook, cwd=str(path.parent), timeout=None)
        seconds = time.perf_counter() - began
        worked, peak = map(float, notebook.cells[-1].outputs[-1].text.split())
        row(path.stem, f"{seconds:.0f} s", f"{worked:.0f} s", f"{peak * 1024 / 1e6:,.0f} MB")
    psutil.Process().cpu_affinity(cores)


class Gauge(threading.Thread):
    """Adds up resident memory, so a library that several kernels share counts for each."""

    def __init__(self, server: psutil.Process) -> None:
        super().__init__(daemon=True)
        self.server, self.totals = server, [0]

    def run(self) -> None:
        while self.server.is_running():
            with suppress(psutil.Error):
                family = [self.server, *self.server.children(recursive=True)]
                self.totals.append(sum(process.memory_info().rss for process in family))
            time.sleep(0.05)

    def peak(self, since: int = 0) -> str:
        return f"{max(self.totals[since:]) / 1e6:,.0f} MB"


def walk(folder: Path, chapters: list[Path], hurry: float | None) -> None:
    """Run each chapter and follow its link, leaving the tabs open. Then go back to the first."""
    os.environ["JUPYTER_CONFIG_PATH"] = str(ROOT / "binder")
    subprocess.run(
        [
            sys.executable,
            "-m",
            "jupyterlab",
            "workspaces",
            "import",
            ROOT / "binder/workspace.json",
        ],
        env=os.environ | {"JUPYTER_CONFIG_DIR": str(folder / ".home")},
        check=True,
        capture_output=True,
    )
    with running_lab(folder) as lab:
        (server,) = (p for p in psutil.Process().children() if "jupyterlab" in p.cmdline())
        server.cpu_affinity(CORE)
        (gauge := Gauge(server)).start()
        page = lab.browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(f"http://127.0.0.1:{lab.port}/lab?token={lab.token}")
        wait_for_kernel(page)  # of chapter 00, which the workspace opens
        head("chapter", "time", "peak of server and kernels", "kernels alive at its end")
        for number, path in enumerate([*chapters, chapters[0]]):
            began, mark, back = time.perf_counter(), len(gauge.totals) - 1, number == len(chapters)
            if back or not number:
                command(page, "docmanager:open", path=f"notebooks/{path.name}")
            else:
                scroll_to_end(page)
                page.locator(f"{SHOWN} a[href*='{path.name}']").last.click()
            page.wait_for_function(
                f"window.jupyterapp?.shell.currentWidget?.title.label == {path.name!r}"
            )
            if not back:
                wait_for_kernel(page)
            run_all(page, None if back else hurry)
            title, seconds = (
                f"{path.stem}, again" if back else path.stem,
                time.perf_counter() - began,
            )
            row(title, f"{seconds:.0f} s", gauge.peak(mark), alive(lab))
        print(f"\nPeak of the whole walk: {gauge.peak()}, of Binder's 2,000")


def scroll_to_end(page) -> None:
    page.evaluate("""() => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.activeCellIndex = notebook.widgets.length - 1;
        return notebook.scrollToItem(notebook.activeCellIndex, "end");
    }""")


def run_all(page, hurry: float | None) -> None:
    run = "jupyterapp.commands.execute('notebook:run-all-cells')"
    if hurry is not None:
        page.evaluate(f"void {run}")
        page.wait_for_timeout(1000 * hurry)
    elif not page.evaluate(run):
        sys.exit(f"A cell failed in {page.title()}.")


def alive(lab: Lab) -> int:
    return len(json.loads(lab.request("api/kernels")))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=["alone", "walk"], help="(default: both)")
    parser.add_argument("--hurry", type=float, metavar="SECONDS", help="the time on each chapter")
    parser.add_argument("--chapters", default="[0-9]*", metavar="GLOB", help="such as '0[0-3]*'")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copies = shutil.copytree(ROOT / "notebooks", Path(scratch) / "notebooks")
        chapters = sorted(copies.glob(f"{arguments.chapters}.ipynb"))
        if arguments.part != "walk":
            each_alone(chapters)
            print()
        if arguments.part != "alone":
            walk(Path(scratch), chapters, arguments.hurry)


if __name__ == "__main__":
    main()
