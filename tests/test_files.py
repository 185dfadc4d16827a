import os
import subprocess
import sys

import pytest

from cnn_explorable.files import write_atomically

STALLED = """
import os, pathlib, sys, time
from cnn_explorable.files import write_atomically
os.fsync = lambda _: (print("writing", flush=True), time.sleep(100))
write_atomically(pathlib.Path(sys.argv[1]), b"new")
"""


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "mine").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "mine").touch(0o600)
    mode = path.stat().st_mode
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)


def test_the_next_save_removes_a_killed_writers_draft_but_not_a_live_ones(tmp_path):
    command = [sys.executable, "-c", STALLED, tmp_path / "theirs"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"writing"
        write_atomically(tmp_path / "mine", b"")
        drafts = len(list(tmp_path.glob(".*.part")))
        writer.kill()
    write_atomically(tmp_path / "mine", b"")
    assert (drafts, [path.name for path in tmp_path.iterdir()]) == (1, ["mine"])


def test_a_save_waits_for_a_scanner_to_let_go_of_the_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, os.replace

    def as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    write_atomically(tmp_path / "mine", b"new")
    assert ([each.read_bytes() for each in tmp_path.iterdir()], refusals) == ([b"new"], [])
