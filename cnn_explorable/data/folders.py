"""Finding the official files on disk: in the user's own folder, or in our cache."""

import os
import zipfile
from pathlib import Path

import platformdirs

from cnn_explorable.data.official import OfficialSet
from cnn_explorable.data.reading import Location
from cnn_explorable.errors import InputError

DATA_VARIABLE = "CNN_EXPLORABLE_DATA"
CACHE_VARIABLE = "CNN_EXPLORABLE_CACHE"


def cache_folder() -> Path:
    """Where downloads are kept."""
    named = os.environ.get(CACHE_VARIABLE)
    return Path(named).expanduser() if named else platformdirs.user_cache_path("cnn-explorable")


def find_files(official: OfficialSet) -> tuple[Location, ...] | None:
    """Where each of `official.files` lies, or None if the set has yet to be downloaded."""
    folder = _data_folder()
    provided = files_in(folder, official) if folder else {}
    cached = files_in(cache_folder() / official.name, official)
    found = cached | provided
    missing = [f"{file.name}.gz" for file in official.files if file.name not in found]
    if not missing:
        return tuple(found[file.name] for file in official.files)
    if provided:  # someone meant to supply this set, and would not expect a download
        raise InputError(
            f"{folder} ({DATA_VARIABLE}) holds only part of {official.title}. "
            f"Add {', '.join(missing)}, or unset {DATA_VARIABLE} to download the set."
        )
    return None


def _data_folder() -> Path | None:
    named = os.environ.get(DATA_VARIABLE)
    if not named:
        return None
    folder = Path(named).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(
            f"{DATA_VARIABLE} is {folder}, which is not a folder. "
            "Set it to the folder that holds the official files, or unset it."
        )
    return folder


def files_in(folder: Path, official: OfficialSet) -> dict[str, Location]:
    """Those of the set's files that are here: loose, in NIST's `gzip/`, or in its archive."""
    found = _files_among([folder, folder / "gzip"], official)
    for download in official.downloads:
        archive = folder / download.name
        if len(found) < len(official.files) and archive.suffix == ".zip" and archive.is_file():
            try:
                found = _files_among([zipfile.Path(archive, "gzip/")], official) | found
            except zipfile.BadZipFile as error:
                raise InputError(
                    f"{archive} is cut short or corrupt: it should have {download.size:,} bytes "
                    f"and has {archive.stat().st_size:,}. Download it again, or delete it."
                ) from error
    return found


def _files_among(places: list[Location], official: OfficialSet) -> dict[str, Location]:
    return {
        file.name: place / name
        for file in official.files
        for place in places
        # Some unzippers restore the name stored inside MNIST's files: train-images.idx3-ubyte.
        for name in (f"{file.name}.gz", file.name, file.name.replace("-idx", ".idx"))
        if (place / name).is_file()
    }
