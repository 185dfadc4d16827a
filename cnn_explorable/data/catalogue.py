"""The data sets by name."""

import os
import warnings

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.folders import find_files
from cnn_explorable.data.idx import read_official
from cnn_explorable.data.official import OFFICIAL_SETS, OfficialSet
from cnn_explorable.data.starters import STARTERS, read_starter
from cnn_explorable.errors import InputError

STARTER_VARIABLE = "CNN_EXPLORABLE_STARTER"

# Every widget in a notebook shares one read-only copy of a set.
_loaded: dict[tuple[OfficialSet, str], Dataset] = {}


def load_dataset(name: str) -> Dataset:
    """The set "digits", "letters", "digits-starter" or "letters-starter".

    The first two are MNIST and EMNIST Letters, which are downloaded unless they are on disk.
    """
    _check_name(name)
    if name in STARTERS:
        return read_starter(STARTERS[name])
    official = OFFICIAL_SETS[name]
    if find_files(official) is None:
        from cnn_explorable.data.download import download  # slow to import, seldom needed

        download(official)
    data = _from_disk(official)
    assert data is not None  # a download leaves all of the files, or raises
    return data


def local_dataset(name: str) -> Dataset:
    """The full "digits" or "letters" if it is on disk, else its starter set. Never downloads."""
    _check_name(name)
    starter = STARTERS.get(name) or STARTERS[f"{name}-starter"]
    if name in OFFICIAL_SETS and os.environ.get(STARTER_VARIABLE, "") in ("", "0"):
        try:
            return _from_disk(OFFICIAL_SETS[name]) or read_starter(starter)
        except (InputError, OSError) as error:  # a class's broken folder should not stop a lesson
            warnings.warn(f"Using {starter.name!r} instead of {name!r}: {error}", stacklevel=2)
    return read_starter(starter)


def _check_name(name: str) -> None:
    names = [*OFFICIAL_SETS, *STARTERS]
    if name not in names:
        raise InputError(f"There is no data set called {name!r}. Choose one of {names}.")


def _from_disk(official: OfficialSet) -> Dataset | None:
    files = find_files(official)
    if files is None:
        return None
    key = (official, str(files[0]))
    if key not in _loaded:
        _loaded[key] = read_official(official, files)
    return _loaded[key]
