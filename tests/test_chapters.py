"""What the chapters claim in prose, and how they are stored. nbval runs their cells."""

from pathlib import Path

import nbformat
import numpy as np
import pytest

import cnn_explorable as cx

CHAPTERS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_stored_chapter_is_small_and_has_pictures_in_place_of_widgets(path):
    assert path.stat().st_size < 1_000_000
    assert "vnd.jupyter.widget" not in path.read_text("utf-8")
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code" and "cx.Explorer(" in cell.source:
            assert "image/png" in cell.outputs[0].data


def test_the_answers_of_start_here():
    digits, seven = cx.pretrained("digits"), np.array([(0, 0), (10, 0), (4, 14)])
    assert digits.read(cx.Drawing([seven / 100 + 9])).label == "7"

    angles = np.linspace(0, 2 * np.pi, 60)
    assert digits.read(cx.Drawing([np.c_[0.8 * np.cos(angles), np.sin(angles)]])).label == "0"

    forwards, backwards = (digits.read(cx.Drawing([line])) for line in (seven, seven[::-1]))
    assert forwards.label == backwards.label == "7"
