import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from pointing import draw
from samples import CAPITAL_A, EVERY_NETWORK, SEVEN, TINY, any_network

import cnn_explorable as cx


@pytest.fixture
def explorer():
    return cx.Explorer(cx.pretrained("digits"))


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_any_network_starts_with_an_example_and_has_a_still(name):
    explorer = cx.Explorer(any_network(name))
    assert explorer.reading is not None
    bundle, _ = explorer._repr_mimebundle_()
    assert bundle["text/plain"] == "<Explorer>"
    assert Image.open(io.BytesIO(bundle["image/png"])).width == 1856


@pytest.mark.parametrize("name", ["digits", "letters"])
def test_the_first_example_of_each_class_is_read_right(name):
    explorer = cx.Explorer(cx.pretrained(name), layers=[])
    labels = []
    for _ in explorer.state.network.classes:
        labels.append(explorer.reading.label)
        explorer.pad.paper.examples_asked += 1
    assert (
        "".join(labels) == {"digits": "7012345689", "letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}[name]
    )


def test_an_empty_pad_shows_no_prediction(explorer):
    draw(explorer, [])
    assert explorer.reading is None
    assert "Nothing to read" in explorer._summary.value


def test_images_are_picked_by_index_class_or_chance_and_never_reframed(explorer):
    test = cx.load_dataset("digits-starter").test
    explorer.pick(index=12)
    np.testing.assert_allclose(explorer.reading.image, test.images[12] / 255, atol=1e-6)
    assert explorer.state.caption == f"MNIST sample, test image 12, labelled {test.labels[12]}"
    captions = set()
    for _ in range(5):
        explorer.pick(label="3")
        captions.add(explorer.state.caption)
    assert len(captions) > 1
    assert all(caption.endswith("labelled 3") for caption in captions)


def test_generated_letters_are_called_synthetic():
    explorer = cx.Explorer(cx.pretrained("letters"))
    explorer.pick()
    assert "Synthetic" in explorer.state.caption


def test_bad_input_loses_nothing(explorer):
    draw(explorer, SEVEN)
    reading = explorer.reading
    with pytest.raises(cx.InputError):
        explorer.show(b"no picture")
    explorer.picker._index.value = 5000
    assert explorer.state.problem == "There is no image 5000. Choose from 0 to 999."
    assert explorer.reading is reading
    assert len(explorer.pad.strokes) == 1


@pytest.mark.parametrize("cell", [("conv9", (0,)), ("conv1", (0, 0)), ("conv1", (0, 0, 20))])
def test_a_cell_that_does_not_exist_is_refused(explorer, cell):
    with pytest.raises(cx.InputError, match="no cell"):
        explorer.pinned = cx.Cell(*cell)
    assert explorer.pinned is None


def test_layers_shows_only_those_named():
    explorer = cx.Explorer(cx.pretrained("letters"), layers=["pool1", "conv1"])
    assert [column.shown for column in explorer._flow.columns] == ["conv1", "pool1", "softmax"]
    explorer.view = "sheet"
    assert [section.stage.name for section in explorer._sheets[2].sections] == ["conv1", "pool1"]
    with pytest.raises(cx.InputError, match=r"'conv2'\. Choose from conv1, relu1"):
        cx.Explorer(cx.pretrained("letters"), layers="conv2")


def test_two_explorers_can_share_one_pad_and_one_reading(explorer):
    other = cx.Explorer(explorer.state, layers="conv2")
    draw(explorer, CAPITAL_A)
    assert other.reading is explorer.reading
    assert len(other.pad.strokes) == 2


def test_a_new_network_rereads_the_drawing_and_drops_a_stale_pin(explorer):
    draw(explorer, CAPITAL_A)
    explorer.pinned = cx.Cell("conv2", (1, 1, 1))
    explorer.state.network = cx.pretrained("letters")
    expected = cx.pretrained("letters").read(cx.Drawing(CAPITAL_A))
    np.testing.assert_allclose(explorer.reading.image, expected.image, atol=1e-5)
    assert (explorer.reading.label, explorer.pinned) == ("A", None)


def test_class_names_stay_text():
    classes = [f"<img src={n}>" for n in range(10)]
    images = cx.load_dataset("digits-starter").test
    data = cx.Examples(images.images, images.labels, classes)
    explorer = cx.Explorer(cx.Network(TINY, classes), data=data)
    explorer.pick(index=0)
    for html in (explorer._summary.value, explorer.picker._caption.value):
        assert "&lt;img" in html
        assert "<img" not in html


def test_on_colab_the_output_names_the_widget_manager_that_it_needs(explorer, monkeypatch):
    widgets = SimpleNamespace(_installed_url="https://manager.invalid/manager.js")
    colab = SimpleNamespace(_widgets=widgets, enable_custom_widget_manager=lambda: None)
    monkeypatch.setitem(sys.modules, "google.colab.output", colab)
    bundle, metadata = explorer._repr_mimebundle_()
    (view,) = (kind for kind in bundle if "widget-view" in kind)
    assert metadata[view] == {"colab": {"custom_widget_manager": {"url": widgets._installed_url}}}
    assert bundle[view]["model_id"] == explorer.model_id
