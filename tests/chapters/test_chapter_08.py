import numpy as np
import pytest
from book import run_chapter

import cnn_explorable as cx


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("08")


def test_depth_gains_little_and_both_networks_need_framing(chapter):
    networks = (chapter.letters, chapter.deep)
    shallow, deep = (network.evaluate(chapter.sample).accuracy for network in networks)
    assert shallow > 0.9
    assert -0.01 < deep - shallow < 0.025
    assert chapter.letters.parameters // chapter.deep.parameters == 7
    assert all(network.evaluate(chapter.cornered).accuracy < 0.35 for network in networks)


def test_the_probes_are_the_strokes_that_they_are_named_for(chapter):
    upright, level, plus = (chapter.probes[name] for name in ("upright", "level", "plus"))
    assert upright[10].sum() == pytest.approx(3)
    assert np.allclose(upright.T, level)
    assert np.allclose(np.maximum(upright, level), plus)
    assert sum(map(len, chapter.shapes.values())) == 22


def test_some_neurons_need_both_strokes_and_mostly_add_them(chapter):
    paper, upright, level, plus, predicted = chapter.mean.values()
    assert chapter.needs_both.sum() >= 3
    assert paper + 1 < min(upright, level) <= max(upright, level) < 0 < plus
    assert 0.7 < (predicted - paper) / (plus - paper) < 1.3


def test_each_group_of_filters_carries_its_own_stroke(chapter):
    upright, level = (np.divide(lifts, lifts[0]) for lifts in chapter.lifts.values())
    assert upright[1] < 0.7 < level[1]
    assert level[2] < 0.7 < upright[2]


def test_the_control_does_less_harm_but_some(chapter):
    whole, no_upright, no_level, control = chapter.accuracy.values()
    assert max(no_upright, no_level) < min(control, whole - 0.2)
    assert control < whole - 0.01


def test_training_makes_many_corner_detectors_and_few_for_crossings(chapter):
    assert chapter.count_detectors(chapter.deep, "relu1")[:2] == (0, 0)
    corners, crossings, _ = chapter.count_detectors(chapter.deep, "relu3")
    assert corners >= 12
    assert crossings < corners / 3
    assert sum(chapter.count_detectors(cx.deep_letter_network(), "relu3")[:2]) <= 2
    best = chapter.for_crossings
    assert chapter.crossing[best] > max(chapter.line[best], chapter.corner[best])


def test_depth_costs_multiplications_and_few_parameters(chapter):
    one, three = (chapter.small_network(depth) for depth in (1, 3))
    work = [sum(stage.multiplications for stage in network.stages) for network in (one, three)]
    assert 7 < work[1] / work[0] < 8
    assert round(one.parameters / (three.parameters - one.parameters)) == 6


def test_depth_costs_neither_data_nor_overfitting_here(chapter):
    seen, unseen = chapter.seen, chapter.unseen
    assert unseen[3, 100] == pytest.approx(unseen[1, 100], abs=0.035)
    assert 0 < unseen[3, 1600] - unseen[1, 1600] < 0.06
    from_depth = max(unseen[3, size] - unseen[0, size] for size in chapter.sizes)
    for depth in (0, 1, 3):
        assert unseen[depth, 1600] - unseen[depth, 100] > from_depth
        assert unseen[depth, 100] < 0.85 < 0.97 < seen[depth, 100]
        assert seen[depth, 1600] - unseen[depth, 1600] < 0.1


def test_e_needs_the_level_filters_and_m_the_upright_ones(chapter):
    def accuracy(letter, version):
        own = chapter.sample[chapter.sample.labels == chapter.sample.classes.index(letter)]
        return chapter.versions[f"{version} filters off"].evaluate(own).accuracy

    assert accuracy("E", "level") < accuracy("M", "level") - 0.2
    assert accuracy("M", "upright") < accuracy("E", "upright") - 0.2


def test_moving_the_plus_moves_deep_maps_and_changes_dense_sums(chapter):
    plus = chapter.probes["plus"]
    pair = (plus, np.roll(plus, 2, axis=1))
    here, there = (chapter.response(chapter.deep, "relu3", image) for image in pair)
    assert np.allclose(here[:, :-1], there[:, 1:], atol=1e-4)
    here, there = (chapter.response(chapter.letters, "dense1", image) for image in pair)
    assert np.abs(here - there).mean() > 0.3


def test_a_third_filter_sees_14_pixels_across(chapter):
    def first_cell(image):
        return chapter.response(chapter.deep, "conv3", image)[0, 0]

    paper = first_cell(np.zeros((28, 28)))
    columns = [np.tile(np.arange(28) == column, (28, 1)) for column in range(28)]
    seen = [not np.allclose(first_cell(image), paper, atol=1e-5) for image in columns]
    assert seen == [True] * 14 + [False] * 14
