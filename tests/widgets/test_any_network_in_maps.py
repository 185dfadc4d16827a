import numpy as np
import pytest
from samples import CAPITAL_A, EVERY_NETWORK, SEVEN, TINY, any_network, scrambled

import cnn_explorable as cx

WIDGETS = [cx.FeatureMaps, cx.PoolingComparison, cx.FilterGallery]
FEW = cx.load_dataset("digits-starter").validation[::20]
DIGITS = cx.pretrained("digits")


@pytest.mark.parametrize("name", EVERY_NETWORK)
@pytest.mark.parametrize("kind", WIDGETS)
def test_every_layer_of_any_network_with_or_without_an_input(kind, name):
    widget = kind(scrambled(TINY), data=FEW)
    widget.state.network = any_network(name)
    dropdown = widget.children[3].children[0]
    assert (dropdown.value or "") == widget.layer
    for layer in dropdown.options or [None]:
        dropdown.value = layer
        assert widget.layer == (layer or "")
        for source in (None, cx.Drawing(SEVEN)):
            widget.show(source)
            last = len(widget.pictures()) - 1
            widget.on_point(last, (20, 40))
            widget.on_click(last, (20, 40))
            for key in ("ArrowRight", "ArrowDown", "Enter", "Escape"):
                widget.on_key(last, key)
            assert ("Nothing to read" in widget.summary()) == (source is None) or not layer
    assert widget.state.problem == ""
    assert widget.picture().width == 1856


@pytest.mark.parametrize("kind", WIDGETS)
def test_it_follows_another_widget(kind):
    explorer = cx.Explorer(DIGITS, layers=[])
    widget = kind(explorer, data=FEW)
    before = widget.pictures()
    explorer.show(cx.Drawing(CAPITAL_A))
    assert widget.pad is None
    assert [view.picture for view in widget._views] == widget.pictures() != before


@pytest.mark.parametrize(
    ("kind", "choices"),
    [
        (cx.FeatureMaps, [("layer", "dense1"), ("maps", []), ("maps", [20]), ("maps", 3)]),
        (cx.FeatureMaps, [("overlaid", [1]), ("pinned", cx.Cell("conv1", (24, 0, 0)))]),
        (cx.PoolingComparison, [("size", 1), ("right", 5), ("noise", np.nan), ("maps", "ab")]),
        (cx.FilterGallery, [("filter", -1), ("off", {"conv3": [0]}), ("off", {"conv1": [20]})]),
    ],
)
def test_impossible_choices_are_refused(kind, choices):
    widget = kind(DIGITS, data=FEW)
    for trait, value in choices:
        before = getattr(widget, trait)
        with pytest.raises(cx.InputError):
            setattr(widget, trait, value)
        assert getattr(widget, trait) == before
