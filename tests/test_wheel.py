"""The package as a learner gets it: built, installed outside the checkout, and started."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).parents[1]
EXTRA_CHAPTER = "notebooks/99_extra.ipynb"
EXTRA_WEIGHTS = "cnn_explorable/networks/pretrained/extra.safetensors"


def python(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    checkout = tmp_path_factory.mktemp("checkout")
    for name in ("cnn_explorable", "notebooks"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    for name in (EXTRA_CHAPTER, EXTRA_WEIGHTS, "notebooks/.ipynb_checkpoints/99_extra.ipynb"):
        (checkout / name).parent.mkdir(exist_ok=True)
        (checkout / name).write_text("{}")
    return checkout


@pytest.fixture(scope="module")
def wheel(checkout):
    python("build", "--no-isolation", checkout)  # by way of the source distribution
    return next(checkout.glob("dist/*.whl"))


def test_the_wheel_holds_the_whole_package_and_the_chapters(checkout, wheel):
    expected = {
        "cnn_explorable/" + path.relative_to(checkout).as_posix().removeprefix("cnn_explorable/")
        for folder in ("cnn_explorable", "notebooks")
        for path in (checkout / folder).rglob("*")
        if path.is_file() and ".ipynb_checkpoints" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == expected
    assert {EXTRA_WEIGHTS, f"cnn_explorable/{EXTRA_CHAPTER}"} <= names


@pytest.fixture
def lab(wheel, tmp_path):
    """The address that the installed command prints, in a home with another python3 kernel."""
    site, log = tmp_path / "site", tmp_path / "log"
    python("pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", site, wheel)
    decoy = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    decoy.parent.mkdir(parents=True)
    decoy.write_text(json.dumps({"argv": ["another-python"], "display_name": "Decoy"}))
    settings = {
        "PYTHONPATH": str(site),
        "JUPYTER_DATA_DIR": str(tmp_path / "jupyter"),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter"),
        "JUPYTER_PREFER_ENV_PATH": "0",
    }
    command = [
        shutil.which("cnn-explorable", path=site / "bin"),
        "lab",
        "my course",
        "--no-browser",
    ]
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | settings, stdout=output, stderr=output
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 90
            pattern = r"(http://127.0.0.1:\d+)(/\S+)\?token=(\w+)\s"
            while not (printed := re.search(pattern, log.read_text())):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield printed.groups()
        finally:
            process.terminate()


def test_the_installed_command_serves_the_chapters_behind_a_token(lab, checkout, tmp_path):
    origin, page, token = lab
    shipped = sorted(path.name for path in checkout.glob("notebooks/*.ipynb"))
    assert page == f"/lab/tree/{shipped[0]}"
    assert sorted(path.name for path in tmp_path.glob("my course/*.ipynb")) == shipped

    def get(path, **query):
        return requests.get(f"{origin}/api/{path}", params=query, timeout=30)

    assert get("contents").status_code == 403
    assert set(shipped) <= {item["name"] for item in get("contents", token=token).json()["content"]}
    kernel = get("kernelspecs", token=token).json()["kernelspecs"]["python3"]["spec"]
    assert kernel["argv"][0] in ("python", sys.executable)  # Jupyter reads "python" as its own
