"""Comparing a network with the model that it came from."""

import numpy as np
from scipy.special import softmax


def random_images(shape, count=6):
    return np.random.default_rng(1).random((count, *shape), np.float32)


def assert_same_answers(network, outputs, images, *, are_scores=True):
    """`images` are channels-last, from 0 to 1."""
    expected = softmax(np.asarray(outputs), axis=1) if are_scores else np.asarray(outputs)
    assert np.ptp(expected, axis=0).max() > 1e-3, "any weights would pass"
    np.testing.assert_allclose(network.predict(images), expected, atol=2e-5)
