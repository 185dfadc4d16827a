"""The real download path, tensorflow-datasets included, against a loopback server."""

import concurrent.futures
import os
import subprocess
import time

import numpy as np
import pytest

from cnn_explorable import cli
from cnn_explorable.data import download
from cnn_explorable.data.catalogue import load_dataset, local_dataset

# Loaded by the downloader's process: it records and refuses every address but the server's.
FENCE = """
import sys

def fence(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        address = tuple(arguments[1] if event == "socket.connect" else arguments)[:2]
        with open({log!r}, "a") as log:
            print(address, file=log)
        if address != {server!r}:
            raise PermissionError(address)

sys.addaudithook(fence)
"""


@pytest.fixture(autouse=True)
def contacts(tmp_path, server, sets, monkeypatch):
    log = tmp_path / "contacts"
    log.touch()
    program = FENCE.format(log=str(log), server=server.server_address)
    (tmp_path / "sitecustomize.py").write_text(program)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield log
    assert set(log.read_text().splitlines()) <= {str(server.server_address)}


def left_in(cache):
    return sorted(path.name for path in cache.rglob("*") if path.suffix != ".lock")


def test_digits_are_downloaded_once_after_the_size_is_stated(sets, server, contacts, capsys):
    assert cli.main(["download", "digits"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Downloading MNIST (0.9 MB)")  # 1,130 × 784 bytes of noise
    assert "100%" in printed
    assert contacts.read_text()

    server.requests.clear()
    np.testing.assert_array_equal(load_dataset("digits").test.images, sets["digits"].test)
    assert local_dataset("digits").name == "digits"
    assert server.requests == []


def test_two_kernels_share_one_download_and_keep_only_the_letters(sets, server, cache):
    (cache / "letters.partial").mkdir(parents=True)
    (cache / "letters.partial" / "gzip.zip").write_text("left by a killed kernel")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for data in pool.map(load_dataset, ["letters", "letters"]):
            np.testing.assert_array_equal(data.test.images, sets["letters"].test)
    assert len(server.requests) == 3  # two probes and one download
    assert left_in(cache) == sorted(["letters", *sets["letters"].gzipped])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("missing", "answered 404"),
        ("silent", "did not answer in 1 seconds"),
        ("stall", "sent nothing for 1 seconds"),
        ("cut", "connection was cut"),
        ("corrupt", "checksum is wrong"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(server, cache, monkeypatch, fault, cause):
    server.fault = fault
    if limit := {"silent": "PROBE_SECONDS", "stall": "STALL_SECONDS"}.get(fault):
        monkeypatch.setattr(download, limit, 1)
    with pytest.raises(download.DownloadError, match=cause) as failure:
        load_dataset("letters")
    for cure in ("try again", "letters-starter", "CNN_EXPLORABLE_DATA", "/gzip.zip"):
        assert cure in str(failure.value)
    assert left_in(cache) == []


def test_with_no_network_the_command_fails_at_once(server, cache, capsys):
    server.shutdown()
    server.server_close()
    start = time.monotonic()
    assert cli.main(["download"]) == 1
    assert time.monotonic() - start < 5
    assert "Could not download MNIST: the server cannot be reached" in capsys.readouterr().err
    assert left_in(cache) == []


def test_an_interrupt_stops_the_downloader_and_leaves_nothing(server, cache, monkeypatch):
    def interrupt_midway(process, scratch, size):
        processes.append(process)
        while len(server.requests) < 2 and process.poll() is None:
            time.sleep(0.05)
        raise KeyboardInterrupt

    processes: list[subprocess.Popen] = []
    server.fault = "stall"
    monkeypatch.setattr(download, "_watch", interrupt_midway)
    assert cli.main(["download", "letters"]) == 130
    assert processes[0].poll() is not None
    assert left_in(cache) == []


def test_a_cache_that_cannot_be_written_is_explained(cache):
    cache.write_text("a file in the folder's place")
    with pytest.raises(download.DownloadError, match="set CNN_EXPLORABLE_CACHE"):
        load_dataset("digits")
