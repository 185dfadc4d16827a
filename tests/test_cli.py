import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cnn_explorable import chapters, cli


@pytest.fixture
def source(tmp_path, monkeypatch):
    source = tmp_path / "shipped"
    for name in ("01_b.ipynb", "00_a.ipynb", "images/c.png", ".ipynb_checkpoints/00_a.ipynb"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(name)
    monkeypatch.setattr(chapters, "shipped_chapters", lambda: source)
    return source


@pytest.fixture
def opened(monkeypatch):
    calls = []
    monkeypatch.setattr(chapters, "open_lab", lambda *arguments: calls.append(arguments))
    return calls


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_lab_restores_what_is_missing_and_keeps_edits(source, opened, tmp_path, capsys):
    folder = tmp_path / "my" / "course"
    assert cli.main(["lab", str(folder)]) == 0
    (folder / "00_a.ipynb").write_text("my work")
    (folder / "01_b.ipynb").unlink()
    assert cli.main(["lab", "--port", "8899", str(folder), "--no-browser"]) == 0

    assert contents(folder) == {
        "00_a.ipynb": "my work",
        "01_b.ipynb": "01_b.ipynb",
        "images/c.png": "images/c.png",
    }
    assert capsys.readouterr().out.count("Kept your") == 1
    assert opened == [
        (folder, "00_a.ipynb", []),
        (folder, "00_a.ipynb", ["--port=8899", "--no-browser"]),
    ]


def test_lab_passes_other_options_on_to_jupyter(source, opened, tmp_path):
    others = ["--browser", "firefox", "--ServerApp.base_url=/class", "--port-retries=0"]
    assert cli.main(["lab", str(tmp_path), "--no-browser", *others]) == 0
    assert opened == [(tmp_path, "00_a.ipynb", ["--no-browser", *others])]


def test_lab_has_a_default_folder(source, opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["lab"]) == 0
    assert (tmp_path / "cnn-chapters" / "00_a.ipynb").exists()


def test_lab_can_open_the_chapters_in_place(source, opened):
    before = contents(source)
    assert cli.main(["lab", str(source)]) == 0
    assert contents(source) == before


def test_lab_refuses_a_file_for_a_folder(source, opened, capsys):
    assert cli.main(["lab", str(source / "00_a.ipynb")]) == 1
    assert "is a file" in capsys.readouterr().err
    assert opened == []


@pytest.mark.parametrize("arguments", [[], ["download", "kanji"], ["lab", "--port", "many"]])
def test_wrong_usage_exits_with_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "cnn_explorable.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "download" in result.stdout
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert not imported & {"numpy", "jax", "jupyterlab"}


@pytest.mark.parametrize(("ci", "summary"), [("", "2 skipped"), ("1", "1 failed, 1 error")])
def test_a_skip_fails_only_in_ci(tmp_path, ci, summary):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_a.py").write_text("import pytest\ndef test_a(): pytest.skip('no browser')")
    (tmp_path / "test_b.py").write_text("import pytest\npytest.importorskip('no_such_module')")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert summary in result.stdout
    assert "no browser" in result.stdout
