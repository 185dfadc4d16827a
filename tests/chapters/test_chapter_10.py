from contextlib import chdir
from decimal import Decimal

import numpy as np
import pytest
from book import run_chapter

import cnn_explorable as cx

PRICES = ["12.50", "3.75", "48.20", "-6.00", "109.95"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("chapter")


@pytest.fixture(scope="module")
def chapter(folder):
    with chdir(folder):
        return run_chapter("10")


def test_running_it_leaves_no_file(chapter, folder):
    assert list(folder.iterdir()) == []


def test_shrinking_inks_the_paper_and_framing_does_not(chapter):
    assert chapter.shrunk.min() > 0.05
    assert np.median(chapter.reading.image) == 0
    assert chapter.pad.reading.label == chapter.reading.label == "5"
    assert chapter.digits.read(chapter.ink_of(chapter.photo)).label == "5"


def test_a_shadow_defeats_the_threshold_but_not_read(chapter):
    shaded = chapter.photo.point(lambda value: value // 2)
    assert chapter.ink_of(shaded).mean() > 0.9
    assert chapter.digits.read(shaded).label == "5"


def test_chalk_is_read_as_ink_is(chapter):
    chalk = chapter.digits.read(255 - np.array(chapter.photo))
    assert chalk.label == "5"
    assert np.median(chalk.image) == 0


def test_cutting_at_gaps_fails_only_where_the_zeros_touch(chapter):
    assert chapter.runs(np.array([1, 1, 0, 0, 1], bool)) == [slice(0, 2), slice(4, 5)]
    assert [line.text for line in chapter.writing.lines] == PRICES
    agree = [ours == price for ours, price in zip(chapter.ours, PRICES, strict=True)]
    assert agree == [True, True, True, False, True]
    assert chapter.ours[3][:-1] == "-6."
    assert "touches" in chapter.writing.checks[3]


def test_the_table_adds_up(chapter):
    assert chapter.reader.writing.total == sum(map(Decimal, PRICES))
    assert chapter.writing.to_csv().splitlines()[-1] == "total,,168.40,"


def test_the_nearest_average_is_the_collectors_first_guess(chapter):
    examples = chapter.collector.examples
    assert examples.classes[chapter.nearest] == "star"
    assert chapter.features(examples.images).shape == (9, 256)
    others = chapter.unseen.images[:40]  # digits, which are close calls between these classes
    guesses = chapter.collector.network.predict(others).argmax(axis=1)
    assert len(set(guesses)) > 1
    assert np.array_equal(chapter.nearest_class(examples, others), guesses)


def test_the_builders_network_learns_the_symbols(chapter):
    assert chapter.trainer.network.layers == chapter.builder.network.layers
    assert chapter.trainer.network.evaluate(chapter.symbols.train).accuracy > 0.9
    assert len(chapter.symbols.validation) == 3


def test_the_first_examples_teach_most_and_borrowing_helps(chapter):
    few, some, many = chapter.from_nothing.values()
    assert 0.4 < few < some < many
    assert many > 0.9
    assert some - few > many - some
    assert chapter.borrowed > few + 0.1


def test_the_bills(chapter):
    to_read = 24 * 24 * 20 * 25 + 8 * 8 * 40 * 500 + 640 * 100 + 100 * 10
    assert sum(stage.multiplications for stage in chapter.digits.stages) == to_read
    assert round(to_read / (24 * 3600)) == 19
    assert chapter.to_train / chapter.to_read > 2_000_000
    assert cx.recipe("letters", "reference").examples == chapter.images
    assert round(50_000 * 5 / 3600, -1) == 70
    assert 224**2 / 28**2 == 64
    assert f"{0.99**100:.0%}" == "37%"


def test_a_big_and_a_small_square_become_one_image(chapter):
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    big, small = (chapter.deep.read(cx.Drawing([square * side])).image for side in (900, 100))
    assert np.allclose(big, small, atol=1e-3)


def test_one_class_with_one_drawing_is_named_and_does_not_stop_it(tmp_path, capsys):
    with chdir(tmp_path):
        cx.Collector().add("mine", cx.Drawing([[(0, 0), (1, 1)]]))
        assert run_chapter("10").trainer.status == "ended"
    assert "“mine” has 1" in capsys.readouterr().out
