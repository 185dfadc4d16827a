import pytest
from samples import DIGITS, EVERY_NETWORK, SEVEN, TINY, any_network, scrambled

import cnn_explorable as cx

KINDS = [cx.DenseLayers, cx.Saliency, cx.Mistakes, cx.Teach]
NETWORK = cx.pretrained("digits")
DATA = cx.load_dataset("digits-starter")
MARKUP = ["<b>cat</b>", *DIGITS[1:]]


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


def test_without_a_data_set_they_say_so():
    network = scrambled(TINY, MARKUP)
    assert "Give one as data=" in cx.Mistakes(network).summary()
    teach = cx.Teach(network)
    teach.teach("3")
    assert "Not measured" in teach.summary()
    with pytest.raises(cx.InputError, match="not the network's"):
        cx.Mistakes(network, data=DATA)
