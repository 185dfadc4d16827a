"""Time and memory while each cell of a chapter is run again and again, as a Markdown table.

    python benchmarks/reruns.py [--times 50] [--only REGEX] [NOTEBOOK ...]

By default, the cells that make a widget. Memory is compared after the first fifth and at the end.
"""

import argparse
import re
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat
import psutil
from jupyter_client.manager import start_new_kernel
from report import head, row

import cnn_explorable as cx

WIDGETS = [name for name in cx.__all__ if hasattr(getattr(cx, name), "picture")]


def run(client, cell) -> float:
    """As JupyterLab does, with the cell's id. Gives the seconds that it took."""
    request = client.session.msg("execute_request", {"code": cell.source, "silent": False})
    request["metadata"], began = {"cellId": cell.id}, time.perf_counter()
    client.shell_channel.send(request)
    reply = client.get_shell_msg(timeout=600)["content"]
    assert reply["status"] == "ok", reply
    seconds = time.perf_counter() - began
    while client.iopub_channel.msg_ready():
        client.get_iopub_msg()
    return seconds


def measure(path: Path, times: int, only: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        manager, client = start_new_kernel(cwd=folder)
        kernel, fifth = psutil.Process(manager.provisioner.pid), max(times // 5, 1)
        for number, cell in enumerate(nbformat.read(path, 4).cells):
            if cell.cell_type != "code":
                continue
            run(client, cell)
            if re.search(only, cell.source):
                runs = [(run(client, cell), kernel.memory_info().rss / 1e6) for _ in range(times)]
                seconds, memory = zip(*runs, strict=True)
                speeds = f"{median(seconds[:fifth]):.2f} → {median(seconds[-fifth:]):.2f}"
                row(path.stem, number, speeds, f"{memory[fifth - 1]:.0f} → {memory[-1]:.0f}")
        client.stop_channels()
        manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--times", type=int, default=50)
    parser.add_argument("--only", default=rf"cx\.({'|'.join(WIDGETS)})\(")
    arguments = parser.parse_args()
    head("chapter", "cell", "seconds", "MB")
    book = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    for notebook in arguments.notebooks or book:
        measure(notebook, arguments.times, arguments.only)
