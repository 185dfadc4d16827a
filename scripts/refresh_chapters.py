"""Run the chapters on the starter sets, and store their outputs with a picture for each widget.

python scripts/refresh_chapters.py [NOTEBOOK ...]
"""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=path.parent)
    # Left in, the widgets would show "model not found" in place of their pictures.
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["CNN_EXPLORABLE_STARTER"] = "1"  # no EMNIST image may be stored
    every = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    for chapter in [Path(name) for name in sys.argv[1:]] or every:
        refresh(chapter)
        print(f"{chapter.name}: {chapter.stat().st_size // 1000} kB")
