"""Widgets measure a network on its own data, and never guess that from the names of its classes."""

import numpy as np
import pytest
from samples import DIGITS, SEVEN, TINY

import cnn_explorable as cx
from cnn_explorable.explain.teaching import splits

MNIST = cx.load_dataset("digits-starter")
OWN = cx.split(cx.Examples(MNIST.train.images, (MNIST.train.labels + 1) % 10, DIGITS), title="Mine")


def trained(data):
    recipe = cx.Recipe(learning_rate=0.02)
    return cx.train(cx.Network(TINY, DIGITS), data.train, recipe, progress=False).network


@pytest.mark.parametrize("lead", [cx.Trainer, cx.Pad])
def test_followers_take_the_data_of_the_widget_that_they_follow(lead):
    network = trained(OWN)
    first, accuracy = lead(network, data=OWN), network.evaluate(OWN.validation).accuracy
    assert cx.Mistakes(first).confusions.accuracy == cx.FilterGallery(first).accuracy == accuracy
    teach = cx.Teach(first)
    teach.pick(index=0)
    assert teach.state.caption.startswith("Mine, test image 0")
    teach.show(cx.Drawing(SEVEN))
    teach.teach("3")
    assert teach.lessons[0].original.accuracy == accuracy > 0.8
    assert teach.network.evaluate(OWN.validation).accuracy > accuracy - 0.05


def test_followers_change_data_with_the_trainer_unless_they_have_their_own():
    trainer = cx.Trainer(cx.Network(TINY, DIGITS), OWN)
    following, own = cx.Mistakes(trainer), cx.Mistakes(trainer, data=OWN.test)
    assert (trainer.state.data, cx.Teach(own).data) == (OWN, OWN.test)
    trainer.settings.controls["data"].value = "digits"
    assert following.confusions.examples is MNIST.validation
    assert own.confusions.examples is OWN.test


def test_a_network_trained_on_other_data_asks_for_it_even_from_a_file(tmp_path):
    trained(OWN).save(tmp_path / "mine")
    network = cx.load_network(tmp_path / "mine")
    unnamed = {key: value for key, value in network.training[0].items() if key != "data"}
    older = cx.Network(TINY, DIGITS, training=[unnamed])
    for each in (network, older, cx.Network(TINY, DIGITS, framing=cx.Framing(26, "box", 2))):
        assert "Give one as data=" in cx.Mistakes(each).summary()
        assert cx.FilterGallery(each).accuracy is None
        with pytest.raises(cx.InputError, match="data="):
            cx.Pad(each).pick()


def test_a_network_known_to_belong_to_a_set_gets_it_even_after_a_lesson():
    teach = cx.Teach(trained(MNIST))
    teach.teach("1")
    assert cx.Mistakes(teach.network).confusions.examples is MNIST.validation


def test_two_classes_that_take_turns_are_both_measured():
    rows = np.arange(3998)
    examples = cx.Examples(MNIST.train.images[rows], rows % 2, "ab")
    data = cx.Dataset("two", "Two", "", examples[:100], examples[:1999], examples[:10])
    weights = {"dense1": {"kernel": np.zeros((784, 2)), "bias": np.array([1, 0])}}
    always_a = cx.Network([cx.Flatten(), cx.Dense(2)], "ab", weights=weights)
    assert always_a.evaluate(
        cx.Trainer(always_a, data)._navigator.shown.validation
    ).accuracy == pytest.approx(0.5, abs=0.002)
    _, checked, _ = splits(MNIST.train)  # in which ten classes take turns
    assert np.bincount(checked.labels).tolist() == [80] * 10
