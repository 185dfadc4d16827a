import asyncio

import numpy as np
import pytest
from samples import SEVEN, TINY, same_weights, scrambled

import cnn_explorable as cx

NETWORK = cx.pretrained("digits")
DATA = cx.load_dataset("digits-starter")
HOURGLASS = cx.Drawing([[(0, 0), (1, 0), (0, 1), (1, 1), (0, 0)]])


def test_a_lesson_fixes_the_drawing_reports_its_true_cost_and_can_be_undone():
    network = cx.pretrained("letters")
    teach, validation = cx.Teach(network), cx.local_dataset("letters").validation
    teach.show(HOURGLASS)
    wrong, label = teach.reading.label, network.classes[teach.reading.probabilities.argsort()[-2]]
    teach.teach(label)
    lesson = teach.lessons[-1]
    assert teach.reading.label == label
    before, after = (each.evaluate(validation) for each in (network, teach.network))
    assert (lesson.original.accuracy, lesson.scored.accuracy) == (before.accuracy, after.accuracy)
    assert len(lesson.mended) - len(lesson.broken) == after.right.sum() - before.right.sum()
    assert after.accuracy > before.accuracy - 0.03
    for name in ("mean", "var"):
        assert np.array_equal(teach.network.weights["norm1"][name], network.weights["norm1"][name])
    teach.undo()
    assert teach.network is network
    assert teach.reading.label == wrong
    assert same_weights(network, cx.pretrained("letters"))


def test_validation_and_test_images_are_never_taught():
    teach = cx.Teach(NETWORK)
    for split in (DATA.validation, DATA.test):
        teach.show(split.images[3], frame=False)
        with pytest.raises(cx.InputError, match="kept for measuring"):
            teach.teach("1")
        assert "Teaching" not in teach.summary()
    assert teach.network is NETWORK


def test_lessons_add_up_and_one_under_way_can_be_stopped():
    async def session():
        teach = cx.Teach(scrambled(TINY))
        original = teach.network
        for source, label in ((HOURGLASS, "8"), (cx.Drawing(SEVEN), "1"), (cx.Drawing(SEVEN), "7")):
            teach.show(source)
            teach.teach(label)
            assert "Teaching" in teach.summary()
            await teach.jobs.wait()
        assert teach.lessons[-1].drawings.labels.tolist() == [8, 7]
        teach.teach("2")
        teach.undo()
        await teach.jobs.wait()
        assert (len(teach.lessons), teach.original) == (3, original)
        teach.state.network = NETWORK
        assert (teach.lessons, teach.original) == ([], NETWORK)

    asyncio.run(session())
