import base64
import re

import numpy as np
import pytest

import cnn_explorable as cx
from cnn_explorable.data import collection_file
from cnn_explorable.data.collection_file import decode
from cnn_explorable.training import new_classes

MARKUP = "<img src=x> $a$"
SHAPES = {
    "山": [[(1, 9), (5, 1), (9, 9)], [(1, 9), (9, 9)]],
    MARKUP: [[(1, 5), (9, 5)], [(6, 2), (9, 5), (6, 8)]],
    "=1+1": [[(1, 3), (9, 3)], [(1, 7), (9, 7)]],
}


def sketch(name, seed):
    """The shape on the pad, with each corner a little off."""
    rng = np.random.default_rng(seed)
    return [
        (np.array(stroke) * 90 + rng.integers(0, 120, (len(stroke), 2))).tolist()
        for stroke in SHAPES[name]
    ]


def on_pad(collector, strokes):
    collector.pad.paper.page = {"strokes": strokes, "sample": False}


def control(collector, label):
    (row,) = (child for child in collector.children if "cx-options" in child._dom_classes)
    names = [getattr(c, "description", None) or getattr(c, "label", None) for c in row.children]
    return row.children[names.index(label)]


def upload(collector, content):
    part = {"name": "theirs.json", "size": len(content), "start": 0, "last": True}
    control(collector, "Upload")._receive(None, part, [content])


def download(collector):
    control(collector, "Download").click()
    return base64.b64decode(re.search('base64,(.*?)"', collector._link.value)[1])


def counts(collector):
    return {name: len(drawings) for name, drawings in collector.drawings.items()}


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return cx.Collector()


@pytest.fixture
def filled(fresh):
    for name in SHAPES:
        control(fresh, "New class").value = name
        for seed in range(3):
            on_pad(fresh, sketch(name, seed))
            control(fresh, "Add drawing").click()
    return fresh


def test_it_starts_with_samples_that_it_reads_and_writes_no_file(fresh, tmp_path):
    assert counts(fresh) == {"heart": 3, "star": 3, "spiral": 3}
    for name in counts(fresh):
        assert fresh.reading.label == name
        fresh.state.show_example()
    bundle, _ = fresh._repr_mimebundle_()
    assert bundle["text/plain"] == "<Collector>"
    assert bundle["image/png"].startswith(b"\x89PNG")
    download(fresh)
    assert list(tmp_path.iterdir()) == []


def test_it_learns_new_classes_and_an_explorer_follows(filled):
    explorer, before = cx.Explorer(filled), filled.network
    assert "Read as" not in filled.summary()  # that network knows only the samples
    control(filled, "Train").click()
    assert explorer.network is filled.network is not before
    assert filled.network.classes == tuple(SHAPES)
    guess = new_classes.first_guess(filled.drawings)
    assert not np.allclose(*(n.weights["conv1"]["kernel"] for n in (guess, filled.network)))
    for name in SHAPES:
        for seed in range(10, 20):
            assert filled.network.read(cx.Drawing(sketch(name, seed))).label == name
    on_pad(filled, sketch(MARKUP, 99))
    assert explorer.reading.label == MARKUP
    assert "Trained." in filled.summary()
    assert "<img" not in filled._summary.value


def test_a_cell_run_again_has_the_drawings_and_both_collectors_keep_saving(filled):
    again = cx.Collector()
    assert counts(again) == dict.fromkeys(SHAPES, 3)
    assert again.network.read(cx.Drawing(sketch("山", 7))).label == "山"
    again.add("山", cx.Drawing(sketch("山", 3)))
    with pytest.warns(UserWarning, match="in “山” already"):
        again.add("山", cx.Drawing(sketch("山", 3)))  # the same cell, once more
    again.rename("=1+1", "equals")
    on_pad(filled, sketch("=1+1", 3))
    control(filled, "Add drawing").click()
    assert counts(again) == {"山": 4, MARKUP: 3, "equals": 3, "=1+1": 1}


def test_removals_can_be_put_back_by_a_later_collector(filled):
    before = filled.drawings
    filled.on_click(1, (250, 60))  # the second drawing of the first class
    control(filled, "Remove drawing").click()
    control(filled, "Remove drawing").click()
    assert filled.drawings["山"] == before["山"][::2]
    control(filled, "Remove class").click()
    later = cx.Collector()
    assert "山" not in later.drawings
    for _ in range(2):
        control(later, "Put back").click()
    assert set(later.drawings["山"]) == set(before["山"])
    assert control(later, "Put back").disabled


def test_the_plus_and_the_keys_add_only_a_learners_own_drawing(fresh):
    with pytest.raises(cx.InputError, match="draw one of your own"):
        fresh.on_click(1, (370, 135))  # the second row's plus, with an example on the pad
    on_pad(fresh, sketch("山", 0))
    fresh.on_click(1, (370, 135))
    assert (fresh.reading, fresh.pad.strokes, fresh.state.problem) == (None, [], "")
    on_pad(fresh, sketch("山", 1))
    fresh.on_key(1, "ArrowDown")
    fresh.on_key(1, "Enter")
    assert counts(fresh) == {"heart": 3, "star": 4, "spiral": 4}


def test_an_upload_merges_and_replaces_only_the_samples(filled, tmp_path):
    filled.remove("=1+1")
    content = download(filled)
    assert decode(content, "x").removed == ()
    other = cx.Collector(tmp_path / "other.json")
    upload(other, content)
    other.add("dot", cx.Drawing([[(0, 0)]]))
    upload(other, content)
    upload(other, content[:-9])
    assert "theirs.json is cut short" in other.state.problem
    assert counts(other) == {"山": 3, MARKUP: 3, "dot": 1}


def test_a_refused_change_keeps_the_name_the_pad_and_the_file(filled):
    control(filled, "Rename to").value = "山"
    assert "already" in filled.state.problem
    assert control(filled, "Rename to").value == "山"
    filled.path.write_text("my notes")
    on_pad(filled, sketch("山", 5))
    control(filled, "Add drawing").click()
    assert "left as it is" in filled.state.problem
    assert len(filled.pad.strokes) == 2
    assert decode(download(filled), "x").count == 9
    assert filled.path.read_text() == "my notes"


def test_it_asks_for_more_before_it_trains_or_splits(fresh):
    fresh.add("dot", cx.Drawing([[(0, 0)]]))
    with pytest.raises(cx.InputError, match="at least two classes"):
        fresh.train()
    with pytest.raises(cx.InputError, match=r"three different drawings.*“dot” has 1"):
        _ = fresh.dataset
    fresh.remove("dot")
    assert "Drawings of none" in cx.Collector().summary()


def test_no_copy_of_a_held_out_drawing_is_trained_on(filled, monkeypatch):
    monkeypatch.setattr(new_classes, "in_another_hand", lambda drawing, rng: drawing)
    on_pad(filled, [np.add(stroke, 5).tolist() for stroke in sketch("=1+1", 0)])
    control(filled, "Add drawing").click()  # other strokes, but the same image
    data = filled.dataset
    parts = [{i.tobytes() for i in p.images} for p in (data.train, data.validation, data.test)]
    assert [len(part) for part in parts] == [3, 3, 3]
    assert set.union(*parts) == {image.tobytes() for image in filled.examples.images}
    assert len(set.union(*parts)) == 9
    assert data.train.labels.tolist() == [0, 1, 2] * 256


@pytest.mark.parametrize(
    "strokes",
    [[[(3, 3)]], [[(3, 3), (3, 3)]], [[(0, 0), (9, 0)]], [[(0, 0), (0, 0), (9, 0), (0, 0)]]],
)
def test_dots_and_bare_lines_can_be_distorted(strokes):
    rng = np.random.default_rng(0)
    for _ in range(30):
        (stroke,) = new_classes.in_another_hand(cx.Drawing(strokes), rng).strokes
        assert np.abs(stroke).max() < 2


def test_a_double_click_removes_one_class(filled):
    for _ in range(2):
        control(filled, "Remove class").click()
    assert list(counts(filled)) == ["山", MARKUP]


def test_samples_that_were_touched_give_way_too_but_not_a_learners_drawing(fresh):
    fresh.remove("star", fresh.drawings["star"][0])
    fresh.rename("spiral", "snail")
    fresh.add("heart", cx.Drawing(sketch("山", 0)))
    later = cx.Collector()
    later.new_class("mine")
    assert counts(later) == {"heart": 1, "mine": 0}
    assert decode(later.path.read_bytes(), "x").removed == ()


def test_a_drawing_that_is_there_already_is_named_and_stays_on_the_pad(filled):
    on_pad(filled, sketch("山", 0))
    control(filled, "Add drawing").click()
    assert "in “山” already" in filled.state.problem
    assert filled.pad.strokes


def test_a_renamed_class_keeps_its_answer(fresh):
    fresh.train()
    fresh.rename("heart", "love")
    assert re.match("Read as love.*Trained", fresh.summary())


def test_at_the_size_limit_removing_makes_room(filled, monkeypatch):
    monkeypatch.setattr(collection_file, "MAX_BYTES", filled.path.stat().st_size + 5)
    with pytest.raises(cx.InputError, match="Remove some"):
        filled.add("=1+1", cx.Drawing(sketch("=1+1", 8)))
    filled.remove("山")
    filled.add("=1+1", cx.Drawing(sketch("=1+1", 8)))
    assert counts(filled) == {MARKUP: 3, "=1+1": 4}


def test_a_class_with_too_few_drawings_is_named_and_still_trained_on(filled):
    filled.add("dot", cx.Drawing([[(0, 0)]]))
    assert "Draw “dot”" in filled.summary()
    with pytest.warns(UserWarning, match="“dot” has 1"):
        assert np.bincount(filled.dataset.train.labels).tolist() == [256] * 4
