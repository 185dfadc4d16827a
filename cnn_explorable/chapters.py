"""Giving a learner their own copy of the chapters, and opening it in JupyterLab."""

import os
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically


def shipped_chapters() -> Path:
    """A wheel carries the chapters inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parent
    inside = package / "notebooks"
    return inside if inside.is_dir() else package.parent / "notebooks"


def copy_chapters(source: Path, folder: Path) -> list[Path]:
    """Copy what `folder` lacks. Returns the files that were kept although they differ."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the chapters.")
    kept = []
    for original in sorted(source.rglob("*")):
        relative = original.relative_to(source)
        if original.is_dir() or any(part.startswith((".", "__")) for part in relative.parts):
            continue
        copy = folder / relative
        if not os.path.lexists(copy):
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(copy, original.read_bytes())
        elif not copy.is_file() or copy.read_bytes() != original.read_bytes():
            kept.append(copy)
    return kept


def first_chapter(source: Path) -> str:
    names = sorted(path.name for path in source.glob("[0-9]*.ipynb"))
    if not names:
        raise InputError(f"There are no chapters in {source}. Reinstall cnn-explorable.")
    return names[0]


def open_lab(folder: Path, chapter: str, options: Sequence[str]) -> None:
    """Run JupyterLab in this process until it is shut down. Its token stays on."""
    # A "python3" kernel that the user once installed elsewhere would lack this package.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # So that `!cnn-explorable download` works in a cell, with the environment not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--LabApp.default_url=/lab/tree/{quote(chapter)}",
            "--ServerApp.contents_manager_class="
            "cnn_explorable.hosting.notebooks.StillsContentsManager",
            "--allow-root",  # in a container there is often no other user
            *options,
        ]
    )
