"""How every notebook is stored. nbval runs their cells, and tests/chapters/ checks their prose."""

import base64
import io
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from book import FOLDER, NOTEBOOKS
from IPython.core.inputtransformer2 import TransformerManager
from PIL import Image
from samples import WIDGETS

from cnn_explorable.pictures.marks import SHARPNESS, Picture
from cnn_explorable.pictures.png import MARGIN, stacked
from cnn_explorable.widgets.core.card import STILL_NOTE

CHAPTERS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
MACHINE_PATH = r"(?<![\w.:/])/(home|Users|root|tmp|work|usr|opt|var)/|\b[A-Z]:\\|site-packages"


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def footnote(image):
    """Which pixels are dark, where a widget's picture has its note."""
    strip = np.asarray(image.convert("L"))[-(MARGIN + 24) * SHARPNESS :, : 380 * SHARPNESS]
    return strip < 180


@each(NOTEBOOKS)
def test_it_is_small_and_holds_no_widget_state(path):
    assert path.stat().st_size < 1_000_000
    assert "vnd.jupyter.widget" not in path.read_text("utf-8")


@each(NOTEBOOKS)
def test_it_was_run_from_top_to_bottom_without_an_error_or_a_warning(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1))
    for output in outputs(path):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"


@each(NOTEBOOKS)
def test_it_holds_no_path_of_a_machine(path):
    texts = [prose(path), *(cell.source for cell in cells(path, "code"))]
    texts += [output.get("text") or output.data.get("text/plain", "") for output in outputs(path)]
    assert [text for text in texts if re.search(MACHINE_PATH, text)] == []


@each(NOTEBOOKS)
def test_every_chart_has_a_picture(path):
    for output in outputs(path):
        if "application/vnd.plotly.v1+json" in output.get("data", {}):
            assert "image/png" in output.data


@each(NOTEBOOKS)
def test_every_widget_has_a_picture_that_says_how_to_bring_it_to_life(path):
    assert re.search("picture of the widget.*Run the cell to bring it to life", STILL_NOTE)
    note = footnote(stacked([Picture.of(400, 1, [])], STILL_NOTE))
    shown = [output.data for output in outputs(path) if "data" in output]
    assert not any(re.match(r"\w+\((children|value)=", data["text/plain"]) for data in shown)
    widgets = [data for data in shown if data["text/plain"].strip("<>") in WIDGETS]
    assert widgets, "Every notebook has something to touch."
    for data in widgets:
        found = footnote(Image.open(io.BytesIO(base64.b64decode(data["image/png"]))))
        assert (found & note).sum() > 0.8 * (found | note).sum(), data["text/plain"]


@each(NOTEBOOKS)
def test_its_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose(path))
    assert [link for link in links if not (path.parent / link).is_file()] == []


def test_each_chapter_ends_with_a_link_to_the_next():
    for path, following in pairwise(CHAPTERS):
        assert f"]({following.name})" in cells(path, "markdown")[-1].source, path.name


@each(CHAPTERS)
def test_a_chapter_has_two_or_three_folded_answers(path):
    # Without the blank lines, an answer's Markdown is shown raw.
    folded = r"<details><summary>Answer</summary>\n\n.+?\n\n</details>"
    assert len(re.findall(folded, prose(path), re.DOTALL)) in (2, 3)


@pytest.mark.parametrize("installed", [True, False])
def test_each_starts_by_installing_a_missing_package_from_the_hosts_address(
    installed, tmp_path, monkeypatch
):
    address, commands = "https://host.invalid/class/book@v1", []
    for path in NOTEBOOKS:
        shutil.copy(path, tmp_path)
    for each_time in ("https://host.invalid/earlier", address):
        script = FOLDER.parent / "scripts/set_repository.py"
        subprocess.run([sys.executable, script, each_time, tmp_path], check=True)
    (source,) = {cells(tmp_path / path.name, "code")[0].source for path in NOTEBOOKS}

    def run_line_magic(name, line):
        commands.append(f"{name} {line.format(**names)}")

    if not installed:
        monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    names = {"get_ipython": lambda: SimpleNamespace(run_line_magic=run_line_magic)}
    exec(TransformerManager().transform_cell(source), names)
    assert commands == ([] if installed else [f'pip install --quiet "git+{address}"'])
