"""Downloading an official set into the cache: all of it, or nothing."""

import contextlib
import dataclasses
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests
from filelock import FileLock
from tqdm.auto import tqdm

from cnn_explorable.data import fetch
from cnn_explorable.data.folders import CACHE_VARIABLE, DATA_VARIABLE, cache_folder, files_in
from cnn_explorable.data.official import OfficialSet
from cnn_explorable.files import move

PROBE_SECONDS = 5.0
STALL_SECONDS = 15.0


class DownloadError(OSError):
    """A data set could not be downloaded. The message names the cause and the cure."""


def download(official: OfficialSet) -> None:
    """Put the set's four files in the cache, unless another process does so first."""
    target = cache_folder() / official.name
    size = sum(item.size for item in official.downloads)
    print(f"Downloading {official.title} ({size / 1e6:,.1f} MB) into {target}", flush=True)
    try:
        probe(official.address + official.downloads[0].name)
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if len(files_in(target, official)) < len(official.files):
                _fill(target, official, size)
    except OSError as error:
        cure = (
            "Check the connection and try again"
            if isinstance(error, DownloadError)
            else f"Make room, or set {CACHE_VARIABLE} to a folder that you can write to"
        )
        urls = "".join(f"\n  {official.address}{item.name}" for item in official.downloads)
        raise DownloadError(
            f"Could not download {official.title}: {error}.\n{cure}. The set "
            f'"{official.name}-starter" needs no download. Or save the following in a folder '
            f"and set {DATA_VARIABLE} to that folder:{urls}"
        ) from None


def probe(url: str) -> None:
    """With no network, tensorflow-datasets retries for minutes before it says why."""
    try:
        with requests.get(url, stream=True, timeout=PROBE_SECONDS) as response:
            if not response.ok:
                raise DownloadError(f"the server answered {response.status_code} {response.reason}")
    except requests.Timeout as error:
        raise DownloadError(f"the server did not answer in {PROBE_SECONDS:g} seconds") from error
    except requests.exceptions.SSLError as error:
        raise DownloadError(f"a secure connection could not be made ({error})") from error
    except requests.RequestException as error:
        raise DownloadError("the server cannot be reached") from error


def _fill(target: Path, official: OfficialSet, size: int) -> None:
    scratch = target.with_suffix(".partial")
    shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
    try:
        _run_fetch(official, scratch, size)
        wanted = _pick_out(official, scratch)
        shutil.rmtree(target, ignore_errors=True)
        move(wanted, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _pick_out(official: OfficialSet, scratch: Path) -> Path:
    """A folder of only the set's files. Returning closes the archive, so Windows can delete it."""
    wanted = scratch / "wanted"
    wanted.mkdir()
    for name, location in files_in(scratch, official).items():
        (wanted / f"{name}.gz").write_bytes(location.read_bytes())
    return wanted


def _run_fetch(official: OfficialSet, scratch: Path, size: int) -> None:
    downloads = [dataclasses.asdict(item) for item in official.downloads]
    order = json.dumps({"address": official.address, "downloads": downloads})
    command = [sys.executable, "-P", fetch.__file__, str(scratch), order]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(command, stdout=log, stderr=log) as process:
            try:
                _watch(process, scratch, size)
            finally:
                process.kill()
        if process.returncode:
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2]
            raise DownloadError(last_words or f"the downloader ended with {process.returncode}")


def _watch(process: subprocess.Popen[bytes], scratch: Path, size: int) -> None:
    """Show the progress until the process ends, or until bytes stop arriving."""
    shown, last_progress = 0, time.monotonic()
    with tqdm(total=size, unit="B", unit_scale=True, file=sys.stdout) as bar:
        while process.poll() is None:
            time.sleep(0.1)
            arrived = min(bytes_in(scratch), size)
            # The folder appears once tensorflow-datasets is imported, which may itself be slow.
            if arrived > shown or not scratch.exists():
                bar.update(arrived - shown)
                shown, last_progress = arrived, time.monotonic()
            elif time.monotonic() - last_progress > STALL_SECONDS:
                raise DownloadError(f"the server sent nothing for {STALL_SECONDS:g} seconds")


def bytes_in(folder: Path) -> int:
    with contextlib.suppress(FileNotFoundError):  # a finished file is renamed as we count
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return 0
