import math

import numpy as np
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
