"""Miniature official sets, in the real formats, and a loopback server that publishes them."""

import dataclasses
import gzip
import hashlib
import http.server
import io
import threading
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from sets import idx_bytes

from cnn_explorable.data.official import OFFICIAL_SETS, Download, IdxFile


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(f"gzip/{name}", member)
        archive.writestr("gzip/emnist-byclass-train-images-idx3-ubyte.gz", b"not wanted")
    return content.getvalue()


def miniature(official, address):
    """1,100 + 30 images (over one block of the reader). Row i has the label i mod classes."""
    noise = np.random.default_rng(0)
    train, test = (noise.integers(256, size=(count, 28, 28)) for count in (1100, 30))
    letters = official.name == "letters"
    stored = []
    for images in (train, test):
        labels = np.arange(len(images)) % (26 if letters else 10)
        stored += [images.transpose(0, 2, 1), labels + 1] if letters else [images, labels]
    files = tuple(
        IdxFile(file.name, array.shape, sha256(idx_bytes(array)))
        for file, array in zip(official.files, stored, strict=True)
    )
    gzipped = {
        f"{file.name}.gz": gzip.compress(idx_bytes(array), compresslevel=1, mtime=0)
        for file, array in zip(files, stored, strict=True)
    }
    published = {"gzip.zip": zipped(gzipped)} if letters else gzipped
    downloads = tuple(Download(name, len(body), sha256(body)) for name, body in published.items())
    official = dataclasses.replace(
        official, files=files, downloads=downloads, address=address, validation_size=100
    )
    return SimpleNamespace(
        official=official, train=train, test=test, gzipped=gzipped, published=published
    )


class Publisher(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        body = server.files[self.path.lstrip("/")]
        if server.fault == "silent":
            server.closing.wait()
            return
        if server.fault == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        half = body[: len(body) // 2]
        sent = {"cut": half, "stall": half, "corrupt": body[::-1]}.get(server.fault, body)
        try:
            self.wfile.write(sent)
        except ConnectionError:  # the probe hangs up after the headers
            return
        if server.fault == "stall":
            server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.requests, server.fault = {}, [], None
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CNN_EXPLORABLE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def sets(server, cache, monkeypatch):
    """Puts the miniatures in the place of the official sets."""
    address = f"http://127.0.0.1:{server.server_port}/"
    miniatures = {name: miniature(official, address) for name, official in OFFICIAL_SETS.items()}
    for name, small in miniatures.items():
        monkeypatch.setitem(OFFICIAL_SETS, name, small.official)
        server.files |= small.published
    return miniatures
