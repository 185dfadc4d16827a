"""Writing a file so that nobody ever finds half of it."""

import errno
import os
import shutil
import stat
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import tenacity


def write_atomically(path: Path, content: bytes) -> None:
    """Leave `path` holding either all of `content` or whatever it held before."""
    path = path.resolve()  # write through a link, not over it
    if is_read_only(path):  # which a rename would not heed
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    _remove_abandoned_drafts(path.parent)
    draft = path.with_name(f".cnn-explorable-{os.getpid()}-{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            if path.is_file():  # a private file stays private
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        with suppress(OSError):  # the next process to write here removes it
            draft.unlink()


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_exponential(0.01, max=0.5),
    stop=tenacity.stop_after_delay(10),
    reraise=True,
)
def move(source: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or an indexer has either open, so this waits."""
    source.replace(target)


def is_read_only(path: Path) -> bool:
    """Also for an administrator, whom the system would let write anyway."""
    return path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _remove_abandoned_drafts(folder: Path) -> None:
    """A process that is killed cannot remove its own."""
    for draft in folder.glob(".cnn-explorable-*-*.part"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(draft.name.split("-")[2])):
                draft.unlink()
