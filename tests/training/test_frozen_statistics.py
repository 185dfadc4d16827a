import numpy as np
import pytest
from loops import forward
from samples import UNUSUAL, scrambled

import cnn_explorable as cx

EXAMPLES = cx.load_dataset("digits-starter").train
NETWORK = scrambled([layer for layer in UNUSUAL["every kind"] if layer != cx.Dropout(0.2)])


def test_frozen_statistics_are_used_and_kept_while_the_rest_learns():
    recipe = cx.Recipe(freeze_statistics=True, batch_size=1)  # too small a batch otherwise
    result = cx.train(NETWORK, EXAMPLES[0], recipe, progress=False)
    share = forward(NETWORK, EXAMPLES.images[0] / 255)[-1][EXAMPLES.labels[0]]
    assert result.history.loss[0] == pytest.approx(-np.log(share), rel=1e-4)
    for layer in ("norm1", "norm2"):
        for name, array in NETWORK.weights[layer].items():
            kept = np.array_equal(array, result.network.weights[layer][name])
            assert kept == (name in ("mean", "var"))


def test_freezing_is_off_by_default_and_takes_only_a_bool():
    assert cx.Recipe() == cx.Recipe(freeze_statistics=False)
    with pytest.raises(cx.InputError, match="True or False"):
        cx.Recipe(freeze_statistics=1)
