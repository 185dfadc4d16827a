"""A chapter's cells, run in this process, so that a test can hold its prose to its variables."""

import ast
import asyncio
import inspect
import sys
from pathlib import Path
from types import ModuleType

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def run_chapter(prefix):
    """A module of the names that the notebook whose name starts with `prefix` leaves behind."""
    (path,) = FOLDER.glob(f"{prefix}*.ipynb")
    chapter = sys.modules[path.stem] = ModuleType(path.stem)

    async def run_cells():
        for number, cell in enumerate(nbformat.read(path, 4).cells):
            if cell.cell_type == "code":
                name = f"{path.name}, cell {number}"
                source = TransformerManager().transform_cell(cell.source)  # for %pip
                code = compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                if inspect.iscoroutine(result := eval(code, vars(chapter))):
                    await result

    asyncio.run(run_cells())
    return chapter
