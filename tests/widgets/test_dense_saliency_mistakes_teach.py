import asyncio
import json

import numpy as np
import pytest
from samples import DIGITS, EVERY_NETWORK, SEVEN, TINY, any_network, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.pictures.confusions import GALLERY
from cnn_explorable.pictures.retouch import PIXELS

KINDS = [cx.DenseLayers, cx.Saliency, cx.Mistakes, cx.Teach]
NETWORK = cx.pretrained("digits")
DATA = cx.load_dataset("digits-starter")
HOURGLASS = cx.Drawing([[(0, 0), (1, 0), (0, 1), (1, 1), (0, 0)]])
MARKUP = ["<b>cat</b>", *DIGITS[1:]]


def middle(rect):
    return rect.x + rect.width / 2, rect.y + rect.height / 2


def use(widget):
    for number, view in enumerate(widget._views):
        if "cx-still" in view._dom_classes:
            continue
        for share in (0.2, 0.5, 0.9):
            place = (share * view.picture.width, share * view.picture.height)
            widget.on_point(number, place)
            widget.on_click(number, place)
        for key in ("ArrowRight", "ArrowDown", "Escape", "ArrowLeft"):
            widget.on_key(number, key)
        widget.on_point(number, None)


def test_every_network_and_an_empty_pad_work_in_all_four():
    first = cx.DenseLayers(NETWORK)
    widgets = [first, *(kind(first) for kind in KINDS[1:])]
    for name in EVERY_NETWORK:
        first.state.network = any_network(name)
        for source in (cx.Drawing(SEVEN), None):
            for widget in widgets:
                first.show(source)
                sizes = [view.picture[:2] for view in widget._views]
                use(widget)
                assert [view.picture[:2] for view in widget._views] == sizes
                assert widget.summary()
    assert {widget.picture().width for widget in widgets} == {1856}


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (cx.DenseLayers, {"layer": "conv1", "neuron": 100, "weights": "big"}),
        (cx.DenseLayers, {"neuron": -1, "pointed": cx.Cell("flatten", (640,))}),
        (cx.Saliency, {"target": "A", "cover": 4, "pointed": (28, 0)}),
        (cx.Mistakes, {"view": "all", "cell": ("1", "A"), "brush": "pen"}),
        (cx.Teach, {"label": "A"}),
    ],
)
def test_impossible_choices_are_refused(kind, values):
    widget = kind(NETWORK)
    for name, value in values.items():
        with pytest.raises(cx.InputError):
            setattr(widget, name, value)


def test_dense_layers_opens_the_neuron_behind_a_score_and_untrains_a_copy():
    widget = cx.DenseLayers(NETWORK)
    widget.neuron = 99
    widget.layer = "dense2"
    assert widget.neuron == 9
    widget.on_click(0, (290, 200))
    assert (widget.layer, widget.neuron) == ("dense2", 0)
    widget.pointed = None
    trained = widget.summary()
    widget.weights = "random"
    assert widget.summary().split(":")[-1] != trained.split(":")[-1]
    assert same_weights(widget.network, cx.pretrained("digits"))


def test_saliency_shows_only_the_newest_covering_and_a_still_does_not_wait():
    async def session():
        widget = cx.Saliency(NETWORK)
        widget.show(HOURGLASS)
        assert widget.evidence.lost is None
        await widget.jobs.wait()
        lost = widget.evidence.lost
        widget.cover = 3
        widget.picture()
        assert not np.allclose(widget.evidence.lost, lost)
        await widget.jobs.wait()
        return lost

    plain = cx.Saliency(NETWORK)
    plain.show(HOURGLASS)
    np.testing.assert_allclose(asyncio.run(session()), plain.evidence.lost, atol=1e-5)


def test_a_mistake_goes_to_the_explorer_and_can_be_edited_and_restored():
    explorer = cx.Explorer(scrambled(TINY))
    drawn, mistakes = explorer.reading, cx.Mistakes(explorer)
    assert explorer.reading is drawn
    row = mistakes.confusions.rows()[1]
    mistakes.on_click(1, middle(GALLERY.tile(1)))
    original = DATA.validation.images[row] / 255
    np.testing.assert_allclose(explorer.reading.image, original, atol=1e-6)
    assert f"{DATA.title}, validation image {row}," in explorer.state.caption

    start, end = ((PIXELS.x + column * PIXELS.cell, PIXELS.y + PIXELS.cell) for column in (1, 20))
    mistakes.on_drag(0, start, end)
    expected = original.copy()
    expected[:2, :21] = 1
    np.testing.assert_allclose(explorer.reading.image, expected, atol=1e-6)
    mistakes._retouch.undo()
    np.testing.assert_allclose(explorer.reading.image, original, atol=1e-6)


def test_enter_reaches_every_error_across_the_pages():
    mistakes = cx.Mistakes(scrambled(TINY), data=DATA.test[:45])
    rows, sent = mistakes.confusions.rows().tolist(), []
    for _ in rows:
        sent.append(int(mistakes.state.caption.split()[2].rstrip(",")))
        mistakes.on_key(1, "Enter")
    assert sent == rows
    assert len(rows) > GALLERY.count


def test_the_quiz_keeps_both_scores():
    mistakes = cx.Mistakes(NETWORK)
    mistakes.view = "quiz"
    asked = DATA.validation[mistakes._quiz.quiz.rows]
    for label in [*asked.labels, 0]:
        mistakes.guess(DIGITS[label])
    assert f"You 10, network {NETWORK.evaluate(asked).right.sum()}, after 10" in mistakes.summary()
    mistakes.more()
    assert "after 0 of 10" in mistakes.summary()


def test_the_chart_is_a_plain_figure_with_class_names_as_text():
    examples = cx.Examples(DATA.test.images[:40], DATA.test.labels[:40], MARKUP)
    mistakes = cx.Mistakes(scrambled(TINY, MARKUP), data=examples)
    mistakes.view = "classes"
    figure = mistakes._chart.outputs[0]["data"]["application/vnd.plotly.v1+json"]
    assert figure["data"][0]["x"][0] == "&lt;b&gt;cat&lt;/b&gt;"
    assert len(json.dumps(figure, allow_nan=False)) < 20_000
    assert mistakes.picture().height > 1000


def test_without_a_data_set_they_say_so():
    network = scrambled(TINY, MARKUP)
    assert "Give one as data=" in cx.Mistakes(network).summary()
    teach = cx.Teach(network)
    teach.teach("3")
    assert "Not measured" in teach.summary()
    with pytest.raises(cx.InputError, match="not the network's"):
        cx.Mistakes(network, data=DATA)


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
