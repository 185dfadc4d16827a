import numpy as np
import pytest
from flax import nnx

from cnn_explorable.networks.cpu_fast.dropout import dropout

ONES = np.ones((10, 10, 32, 64), np.float32)


def module(rate, seed=0, **options):
    return nnx.Dropout(rate, deterministic=False, rngs=nnx.Rngs(seed), **options)


def correlation(first, second):
    return abs(np.corrcoef(np.ravel(first), np.ravel(second))[0, 1])


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_it_drops_its_share_and_scales_up_the_rest(rate):
    values = np.asarray(dropout(module(rate), ONES, 0))
    assert np.mean(values == 0) == pytest.approx(rate, abs=0.005)
    np.testing.assert_allclose(values[values != 0], 1 / (1 - rate), rtol=1e-6)


def test_steps_halves_seeds_and_neighbours_are_independent():
    layer = module(0.5)
    first = np.asarray(dropout(layer, ONES, 0))
    np.testing.assert_array_equal(dropout(module(0.5), ONES, 0), first)
    others = [dropout(layer, ONES, 0), dropout(module(0.5), ONES, 1)]
    others += [dropout(module(0.5, seed=1), ONES, 0), *(np.roll(first, 1, a) for a in range(4))]
    assert max(correlation(first, other) for other in others) < 0.01  # 4.5 standard errors


def test_whole_maps_are_dropped_together():
    values = np.asarray(dropout(module(0.5, broadcast_dims=(1, 2)), ONES, 0))
    assert (values == values[0, 0]).all()
    assert set(values.ravel()) == {0, 2}
