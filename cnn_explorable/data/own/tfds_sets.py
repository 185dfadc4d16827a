"""A tensorflow-datasets image set by name, by way of `tfds_export.py` and our cache."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from cnn_explorable.data import download
from cnn_explorable.data.folders import cache_folder
from cnn_explorable.data.official import OFFICIAL_SETS
from cnn_explorable.data.own import tfds_export
from cnn_explorable.data.own.raw import Raw
from cnn_explorable.data.starters import STARTERS
from cnn_explorable.errors import InputError
from cnn_explorable.files import move

_NAME = re.compile(r"[a-z][a-z0-9_]{0,99}(/[\w-]{1,99})?(:\d+\.\d+\.\d+)?")


def read_tfds(name: object) -> Raw:
    built_in = f"The built-in sets are {', '.join([*OFFICIAL_SETS, *STARTERS])}."
    missing = f"There is no file, folder or data set called '{name}'. {built_in}"
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(missing)
    saved = cache_folder() / "tfds" / f"{re.sub('[/:]', '+', name)}.images.npz"
    if not saved.exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=saved.parent) as scratch:
            code, words = _export(name, Path(scratch))
            if code == tfds_export.UNKNOWN:
                raise InputError(missing)
            if code:
                kind = InputError if code == tfds_export.UNSUITABLE else download.DownloadError
                raise kind(f"Could not load {name}: {words.rstrip('.')}. {built_in}")
            move(Path(scratch) / tfds_export.RESULT, saved)
    with np.load(saved) as arrays:
        names = arrays["names"].tolist() or None
        notes = (f"From tensorflow-datasets. {arrays['homepage']}".strip(),)
        return Raw(name, arrays["images"], arrays["labels"], arrays["splits"], names, notes)


def _export(name: str, scratch: Path) -> tuple[int, str]:
    """The program's exit code and last words. It is stopped if a download stalls."""
    command = [sys.executable, "-P", "-m", tfds_export.__name__, name, str(scratch)]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(command, stdout=log, stderr=subprocess.DEVNULL) as process:
            try:
                if _stalls(process, name, scratch):
                    return 1, f"the server sent nothing for {download.STALL_SECONDS:g} seconds"
            finally:
                process.kill()
        log.seek(0)
        words = log.read().strip().rpartition("\n")[2]
    return process.returncode, words or f"tensorflow-datasets ended with {process.returncode}"


def _stalls(process: subprocess.Popen[bytes], name: str, scratch: Path) -> bool:
    arrived, last_progress = 0, time.monotonic()
    shown = f"Preparing {name}, once: {{elapsed}}"
    with tqdm(bar_format=shown, delay=5, leave=False, miniters=0) as bar:
        while process.poll() is None:
            time.sleep(0.1)
            bar.update(0)
            unfinished = [download.bytes_in(folder) for folder in _under_way(scratch)]
            if not unfinished or sum(unfinished) != arrived:
                arrived, last_progress = sum(unfinished), time.monotonic()
            elif time.monotonic() - last_progress > download.STALL_SECONDS:
                return True
    return False


def _under_way(scratch: Path) -> list[Path]:
    """The folders in which downloads lie until they are whole."""
    return [*scratch.glob("downloads/*.tmp.*"), *scratch.glob("downloads/*/*.tmp.*")]
