"""Write the repository's address into each chapter's first cell, which installs from it on Colab.

python scripts/set_repository.py https://HOST/OWNER/REPOSITORY [FOLDER]
"""

import argparse
import re
from pathlib import Path

import nbformat


def address(text: str) -> str:
    if not re.fullmatch(r"\w+://[\w./:@~%+-]+", text):
        raise ValueError(text)
    return text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", type=address, help="as git takes it; add @TAG for a version")
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "notebooks"
    )
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        for cell in (each for each in notebook.cells if each.get("id") == "install"):
            line = f'repository = "{arguments.address}"'
            cell.source = re.sub(r'^repository = ".*?"', line, cell.source, flags=re.MULTILINE)
            nbformat.write(notebook, path)
            print(path.name)
