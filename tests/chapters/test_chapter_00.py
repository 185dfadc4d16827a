import nbformat
import numpy as np
from book import FOLDER, NOTEBOOKS

import cnn_explorable as cx


def test_the_map_links_to_every_other_notebook():
    cells = nbformat.read(FOLDER / "00_start_here.ipynb", 4).cells
    (table,) = (cell.source for cell in cells if cell.source.startswith("## The map of the book"))
    assert [path.name for path in NOTEBOOKS[1:] if f"]({path.name})" not in table] == []


def test_the_answers():
    digits, seven = cx.pretrained("digits"), np.array([(0, 0), (10, 0), (4, 14)])
    assert digits.read(cx.Drawing([seven / 100 + 9])).label == "7"

    angles = np.linspace(0, 2 * np.pi, 60)
    assert digits.read(cx.Drawing([np.c_[0.8 * np.cos(angles), np.sin(angles)]])).label == "0"

    forwards, backwards = (digits.read(cx.Drawing([line])) for line in (seven, seven[::-1]))
    assert forwards.label == backwards.label == "7"
