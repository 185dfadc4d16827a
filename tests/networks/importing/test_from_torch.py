import warnings

import numpy as np
import pytest
from foreign import assert_same_answers, random_images
from samples import DIGITS

import cnn_explorable as cx

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional


class Functional(nn.Module):
    """Has `layers`, and does `forward(self, x)`."""

    def __init__(self, forward, **layers):
        super().__init__()
        self.does = forward
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, x):
        return self.does(self, x)


def classic(self, x):
    x = F.relu(F.max_pool2d(self.one(x), 2))
    x = F.relu(F.max_pool2d(self.drop(self.two(x)), 2)).view(-1, 80)
    return F.log_softmax(self.last(F.dropout(x, 0.25, training=self.training)), dim=1)


def by_hand(self, x):
    x = self.one(F.pad((x - 0.5) / 0.25, (0, 1, 0, 1)))
    x = (x * torch.sigmoid(x)).mean(dim=(2, 3))
    return self.last(x).softmax(-1)


MODELS = {
    "classic": lambda: Functional(
        classic,
        one=nn.Conv2d(1, 3, 5),
        two=nn.Conv2d(3, 5, 5),
        drop=nn.Dropout2d(),
        last=nn.Linear(80, 10),
    ),
    "by hand": lambda: Functional(by_hand, one=nn.Conv2d(3, 4, 3, 2), last=nn.Linear(4, 10)),
    "modules": lambda: nn.Sequential(
        *(nn.Conv2d(3, 4, 3, padding="same", bias=False), nn.BatchNorm2d(4), nn.ReLU(inplace=True)),
        *(nn.MaxPool2d(3, 2, ceil_mode=True), nn.Conv2d(4, 3, 3, 2, 1), nn.GELU()),
        *(nn.AvgPool2d(3, 2, 1), nn.AdaptiveMaxPool2d(2), nn.Flatten(), nn.BatchNorm1d(12)),
        *(nn.Linear(12, 8), nn.LeakyReLU(0.1), nn.Dropout(0.3), nn.Linear(8, 10)),
    ),
    "flat": lambda: nn.Sequential(nn.Linear(784, 9), nn.Tanh(), nn.Linear(9, 10)),
}


def built(name):
    """With weights far from those that it starts with."""
    torch.manual_seed(0)
    model = MODELS[name]()
    for key, array in model.state_dict().items():
        if array.is_floating_point():
            array.copy_(torch.rand(array.shape) + 0.5 if "var" in key else 3 * array + 0.01)
    return model


def outputs(model, images):
    given = torch.tensor(images).permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format)
    is_flat = isinstance(next(model.children()), nn.Linear)
    with torch.no_grad():
        return model.eval()(given.flatten(1) if is_flat else given).numpy()


@pytest.mark.parametrize("name", MODELS)
def test_a_live_module_and_its_onnx_give_its_answers(name, tmp_path):
    model = built(name)
    network = cx.Network(model, DIGITS, scaling="0..1")
    assert model.training
    images = random_images(network.input_shape)
    assert_same_answers(network, outputs(model, images), images, are_scores=name != "by hand")
    given = (
        torch.zeros(2, 784) if name == "flat" else torch.zeros(2, *np.roll(network.input_shape, 1))
    )
    with warnings.catch_warnings(action="ignore"):  # of the older exporter, whose files abound
        torch.onnx.export(model, given, tmp_path / "a.onnx", dynamo=False, opset_version=13)
    exported = cx.load_network(tmp_path / "a.onnx", scaling="0..1")
    np.testing.assert_allclose(exported.predict(images), network.predict(images), atol=2e-5)


def test_dropout_stays_and_the_scaling_becomes_a_layer():
    model, images = built("classic"), random_images((28, 28, 1))
    network = cx.Network(model, DIGITS, scaling=(0.1, 0.5))
    assert network.layers[:2] == (cx.Rescale(2, -0.2), cx.Conv(3, 5))
    assert network.layers[5:] == (
        *(cx.ChannelDropout(0.5), cx.MaxPool(2), cx.ReLU()),
        *(cx.Flatten(), cx.Dropout(0.25), cx.Dense(10)),
    )
    assert_same_answers(network, outputs(model, (images - 0.1) / 0.5), images)


def test_only_an_untrained_module_needs_no_scaling():
    assert "0..1, assumed" in cx.Network(MODELS["classic"](), DIGITS).finding
    with pytest.raises(cx.InputError, match="Give scaling="):
        cx.Network(built("classic"), DIGITS)


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        (lambda self, x: x + self.conv(x), "add .*branches"),
        (lambda self, x: self.norm(x), r"norm \(GroupNorm\) .*no such layer"),
        (lambda self, x: F.dropout(x), "do not give its answers"),
        (lambda self, x: torch.stack([one * (one.max().item() > 9) for one in x]), "cannot be"),
        (
            lambda self, x: x * (1 + x.std().item() * torch.arange(len(x))[:, None, None, None]),
            "treats the images of a batch differently",
        ),
        (lambda self, x: x[:, :, 1:], "Which images"),
    ],
)
def test_what_is_no_chain_is_refused(forward, words):
    first = Functional(forward, conv=nn.Conv2d(1, 1, 3, padding=1), norm=nn.GroupNorm(1, 1))
    with pytest.raises(cx.InputError, match=words):
        cx.Network(nn.Sequential(first, nn.Flatten(), nn.Linear(784, 10)), DIGITS, scaling="0..1")


@pytest.mark.parametrize("zipped", [True, False])
def test_a_saved_file_gets_the_lines_that_bring_it_in(zipped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.save(MODELS["flat"]().state_dict(), "it's.pt", _use_new_zipfile_serialization=zipped)
    with pytest.raises(cx.InputError, match="from PyTorch") as refusal:
        cx.load_network("it's.pt")
    lines = "\n".join(line.strip() for line in str(refusal.value).splitlines()[1:])
    exec(lines, {"YourModel": MODELS["flat"], "torch": torch, "cx": cx, "classes": DIGITS})
    assert cx.load_network("network.safetensors").layers[1] == cx.Dense(9)
