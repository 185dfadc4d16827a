"""The class, and what docs/teaching.md and docs/glossary.md say."""

import re
from dataclasses import replace
from itertools import accumulate

import nbformat
import numpy as np
import pytest
from book import FOLDER, run_chapter
from traitlets.config import Config

import cnn_explorable as cx
from cnn_explorable.data.folders import DATA_VARIABLE

TEACHING = (FOLDER.parent / "docs/teaching.md").read_text("utf-8")
GLOSSARY = (FOLDER.parent / "docs/glossary.md").read_text("utf-8")


def prose(prefix):
    (path,) = FOLDER.glob(f"{prefix}*.ipynb")
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.fixture(scope="module")
def lesson():
    return run_chapter("one_hour")


def test_the_timings_are_the_notebooks_and_fill_an_hour():
    parts = re.findall(r"^## \d\. (.+) \((\d+) minutes\)", prose("one_hour"), re.MULTILINE)
    *starts, end = accumulate((int(minutes) for _, minutes in parts), initial=0)
    planned = re.findall(r"^\| ([\w ]+) \| (\d+) \| (\d+) \|", TEACHING, re.MULTILINE)
    assert planned == [(n, str(at), m) for (n, m), at in zip(parts, starts, strict=True)]
    assert end == 60


def test_each_quiz_question_has_its_answer():
    quiz = prose("one_hour").split("Exit quiz")[1]
    questions = re.findall(r"^\d\. (.+)", quiz, re.MULTILINE)
    assert len(questions) == 6
    assert re.findall(r"^\| (.+\?) \| .+ \|$", TEACHING, re.MULTILINE) == questions


def test_the_hubs_setting_names_the_variable_that_is_read():
    config = Config()
    exec(re.search(r"```py\n\s*(.+)", TEACHING)[1], {"c": config})
    assert config.Spawner.environment.get_value({}) == {DATA_VARIABLE: "/srv/cnn-data"}


def test_the_glossary_is_in_order_and_each_term_is_in_its_chapter():
    entries = re.findall(r"^\| (.+?) \| .+ \| (\d+) \|$", GLOSSARY, re.MULTILINE)
    assert len(entries) == GLOSSARY.count("\n| ") - 1
    assert entries == sorted(entries, key=lambda entry: entry[0].lower())
    for term, number in entries:
        assert term.split(", ")[-1].lower() in prose(number.zfill(2)).replace("*", "").lower(), term


def test_a_tiny_seven_is_read_and_so_is_one_drawn_backwards(lesson):
    seven = np.array([(0, 0), (10, 0), (4, 14)])
    for stroke in (seven / 100, seven[::-1]):
        assert lesson.digits.read(cx.Drawing([stroke])).label == "7"


def test_the_sums_on_paper(lesson):
    assert [(patch * lesson.top).sum() for patch in lesson.patches.values()] == [0, 3, -3]
    pooled = lesson.tiny.clip(0).reshape(2, 2, 2, 2).max(axis=(1, 3))
    assert pooled.tolist() == [[8, 5], [0, 6]]


def test_top_finds_the_level_stroke_and_left_the_upright(lesson):
    widget = cx.Convolution(lesson.digits)
    assert np.array_equal(widget.weights, lesson.top)
    widget.show(cx.Drawing([[(5, 0), (5, 10)], [(0, 5), (10, 5)]]))
    for name, along in [("top", 1), ("left", 0)]:
        widget.filter = name
        lit = widget.map > widget.map.max() / 2
        assert lit.sum(axis=along).max() > 10 > 2 * lit.sum(axis=1 - along).max() - 1


def test_pooling_forgives_a_wobble_but_not_a_move(lesson):
    widget = cx.PoolingComparison(lesson.digits)
    unpooled, pooled, _ = widget.changes.values()
    assert pooled < 0.9 * unpooled
    widget.right = 4
    assert min(widget.changes.values()) > max(0.5, 2 * pooled)


def test_the_scores_are_the_networks_and_a_scribble_can_fool_it(lesson):
    assert np.allclose(lesson.scores, lesson.reading.layers["dense2"], atol=1e-3)
    assert lesson.scores.argmax() == 7
    assert (lesson.reading.layers["flatten"].size, lesson.neurons.size) == (640, 100)
    scribbles = np.random.default_rng(0).random((30, 12, 2))
    assert max(lesson.digits.read(cx.Drawing([each])).confidence for each in scribbles) > 0.9


def test_the_short_run_learns_and_a_rate_of_one_does_not(lesson):
    fresh, unseen = cx.digit_network(), lesson.data.validation[:1000]
    rushed = replace(lesson.recipe, learning_rate=1)
    with pytest.warns(RuntimeWarning, match="diverged"):
        wreck = cx.train(fresh, lesson.data.train, rushed, progress=False).network
    networks = (fresh, wreck, lesson.trainer.network, lesson.digits)
    guessing, wrecked, short, long = (each.evaluate(unseen).accuracy for each in networks)
    assert len(lesson.trainer.history.loss) == 125
    assert max(guessing, wrecked) < 0.2
    assert short > 0.85
    assert 1 - long < (1 - short) / 3


def test_a_few_pairs_take_many_of_the_mistakes(lesson):
    matrix = lesson.mistakes.confusions.matrix
    pairs = np.sort((matrix + matrix.T)[np.triu_indices(10, 1)])
    assert pairs[-5:].sum() > pairs.sum() / 3
