"""The files in a folder or in a zip archive, which are then read alike."""

import os
import re
import zipfile
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.reading import Location
from cnn_explorable.errors import InputError, listed

Parts = tuple[str, ...]  # the way to a file from the top
Files = dict[Parts, Location]  # in an order that is the same on every system

MAX_UNPACKED_BYTES = 4_000_000_000
_MOST_SHRINKING = 200  # blank images shrink some 100 times; a bomb, 1,000
_SMALL = 200_000_000  # bytes, which may have shrunk by any amount


def files_in_folder(root: Path) -> Files:
    files: Files = {}
    for folder, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in here.parents if parent.is_relative_to(root)}
        looped = here.resolve() in above
        folders[:] = [] if looped else [name for name in folders if not _is_hidden(name)]
        start = here.relative_to(root).parts
        files |= {(*start, n): here / n for n in names if not looped and not _is_hidden(n)}
        check_size(root.name, len(files))
    return dict(sorted(files.items()))


def files_in_zip(path: Path, archives: ExitStack) -> Files:
    """Nothing is unpacked here, or ever to disk. `archives` keeps the file open."""
    try:
        archive = archives.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
    except UnicodeDecodeError as error:
        raise InputError(f"The names in {path.name} are not UTF-8. Unzip it first.") from error
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is cut short or corrupt. Copy it again.") from error
    members = [member for member in archive.infolist() if member.filename[-1:] not in "/\\"]
    check_size(path.name, len(members))
    size = sum(member.file_size for member in members)
    if size > min(MAX_UNPACKED_BYTES, max(_SMALL, _MOST_SHRINKING * path.stat().st_size)):
        raise InputError(
            f"{path.name} would unpack to {size / 1e9:,.1f} GB. The limit is "
            f"{MAX_UNPACKED_BYTES // 10**9} GB, and {_MOST_SHRINKING} times its own size. "
            "Give a part of it."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path.name} has a password. Unzip it first.")
    root, files = zipfile.Path(archive), {}
    for member in members:
        parts = tuple(part for part in re.split(r"[/\\]", member.filename) if part not in ("", "."))
        if parts and not any(map(_is_hidden, parts)):
            files[parts] = zipfile.Path(root.root, member.filename)
    return dict(sorted(files.items()))


def with_suffix(files: Files, *suffixes: str) -> Files:
    return {parts: file for parts, file in files.items() if parts[-1].lower().endswith(suffixes)}


def passed_over(files: Files, used: Container[Parts]) -> tuple[str, ...]:
    """A note, if any file was not used."""
    strays = ["/".join(parts) for parts in files if parts not in used]
    return (f"Passed over {listed(strays, 3)}.",) if strays else ()


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini")


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.")
