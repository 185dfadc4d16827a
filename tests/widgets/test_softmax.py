import math

import numpy as np
import pytest
from pointing import draw
from samples import SEVEN

import cnn_explorable as cx

DIGITS = cx.pretrained("digits")


def test_a_dragged_score_changes_the_shares_until_the_input_changes():
    softmax = cx.Softmax(DIGITS)
    own = softmax.reading.layers["dense2"].tolist()
    softmax.on_drag(1, (310, 120), (800, -500))
    own[3] = softmax._columns.limit
    powers = [math.exp(score) for score in own]
    np.testing.assert_allclose(softmax.probabilities, np.array(powers) / sum(powers))
    assert softmax.summary().startswith("Read as 3, with your changes")
    assert softmax.reading.layers["dense2"][3] < own[3]
    draw(softmax, SEVEN)
    assert softmax.edits == {}


def test_softmax_leaves_a_shared_input_alone():
    explorer = cx.Explorer(DIGITS, layers=[])
    reading = explorer.reading
    assert cx.Softmax(explorer).reading is reading


def test_a_clicked_class_is_the_one_that_typing_changes():
    softmax = cx.Softmax()
    softmax.on_click(1, (3.5 * softmax._columns.pitch, 100))
    softmax.on_point(1, (13.5 * softmax._columns.pitch, 100))
    assert " N: score" in softmax.summary()
    softmax._score.value = 5
    softmax.on_point(1, None)
    assert softmax.edits == {"D": 5}
    assert " D: score 5.00" in softmax.summary()


@pytest.mark.parametrize(("name", "pair"), [("digits", {"1", "7"}), ("letters", {"U", "V"})])
def test_it_opens_on_a_close_call_between_two_characters(name, pair):
    reading = cx.Softmax(cx.pretrained(name)).reading
    top = reading.probabilities.argsort()[-2:]
    assert {reading.classes[place] for place in top} == pair
    assert reading.probabilities[top].min() > 0.25
