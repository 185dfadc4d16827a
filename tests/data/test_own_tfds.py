"""Builders of our own, which the exporter finds as `sitecustomize`, and a loopback server."""

import hashlib
import importlib.util
import os

import pytest
from sets import by_label, everything

import cnn_explorable as cx
from cnn_explorable.data import download

DIGITS = cx.load_dataset("digits-starter").test[:40]
BUILDER = """
import numpy as np
import tensorflow_datasets as tfds
from tensorflow_datasets.core.download.checksums import UrlInfo

class Tiny(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    url_infos = {{"{url}": UrlInfo(tfds.core.utils.Size({size}), "{digest}", "tiny")}}

    feature = tfds.features.Tensor

    def _info(self):
        image = self.feature(shape=(28, 28, 1), dtype=np.uint8)
        label = tfds.features.ClassLabel(names=[f"no. {{n}}" for n in range(10)])
        return self.dataset_info_from_configs(
            features=tfds.features.FeaturesDict({{"image": image, "label": label}})
        )

    def _split_generators(self, manager):
        images = np.fromfile(manager.download("{url}"), np.uint8).reshape(-1, 28, 28, 1)
        parts = {{"train": images[:30], "test": images[30:]}}
        return {{name: self._generate_examples(part) for name, part in parts.items()}}

    def _generate_examples(self, images):
        yield from ((n, {{"image": image, "label": n % 10}}) for n, image in enumerate(images))

class TinyPng(Tiny):
    feature = tfds.features.Image
"""


@pytest.fixture(autouse=True)
def published(server, cache, tmp_path, monkeypatch):
    content = server.files["tiny"] = DIGITS.images.tobytes()
    address = f"http://127.0.0.1:{server.server_port}"
    digest = hashlib.sha256(content).hexdigest()
    builder = BUILDER.format(url=f"{address}/tiny", size=len(content), digest=digest)
    (tmp_path / "sitecustomize").mkdir()
    (tmp_path / "sitecustomize" / "__init__.py").write_text(builder)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "prepared"))


def test_a_set_is_downloaded_once_and_keeps_its_names_and_test_images(server):
    data = cx.load_dataset("tiny")
    named = cx.Examples(DIGITS.images, DIGITS.labels, [f"no. {n}" for n in range(10)])
    assert by_label(everything(data)) == by_label(named)
    assert by_label(data.test) == by_label(named[30:])
    server.fault = "missing"
    assert by_label(cx.load_dataset("tiny").train) == by_label(data.train)


@pytest.mark.parametrize(("fault", "message"), [("missing", "404"), ("stall", "sent nothing")])
def test_a_failed_download_ends_and_leaves_nothing(fault, message, server, cache, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.3)
    server.fault = fault
    with pytest.raises(OSError, match=f"Could not load tiny: .*{message}"):
        cx.load_dataset("tiny")
    assert list((cache / "tfds").iterdir()) == []


@pytest.mark.skipif(bool(importlib.util.find_spec("tensorflow")), reason="the extra is installed")
def test_a_builder_that_needs_tensorflow_names_the_extra_before_any_download(server):
    with pytest.raises(cx.InputError, match=r"cnn-explorable\[tensorflow\]"):
        cx.load_dataset("tiny_png")
    assert server.requests == []


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(cx.InputError, match=r"no file, folder or data set .*letters-starter"):
        cx.load_dataset("digts")
