import pytest
from samples import EVERY_NETWORK, any_network

import cnn_explorable as cx


def test_an_edit_updates_the_shapes():
    builder = cx.Builder()
    conv = builder._rows.children[0]
    conv._numbers.children[1].value = 5
    assert builder.network.layers[0] == cx.Conv(8, 5)
    assert "<span>24 × 24 × 8</span><span>208</span><span>115,200</span>" in conv._figures.value


@pytest.mark.parametrize(
    ("size", "message"), [(30, r"Layer 3, MaxPool\(30\), gets 26"), (0, "Layer 3")]
)
def test_an_impossible_stack_gives_no_network_until_it_is_mended(size, message):
    builder = cx.Builder()
    explorer, before, pool = cx.Explorer(builder), builder.network, builder._rows.children[2]
    pool._numbers.children[0].value = size
    explorer.show(None)  # which would clear a passing error
    for name in ("network", "code"):
        with pytest.raises(cx.InputError, match=message):
            getattr(builder, name)
    assert (pool.number.value, builder._code.value) == ("3", "")
    assert "Layer 3" in explorer._summary.value
    assert "cx-stale" in explorer._dom_classes
    pool._numbers.children[0].value = 2
    assert builder.network is before


def test_its_code_builds_the_same_layers():
    for name in EVERY_NETWORK:
        builder, names = cx.Builder(any_network(name)), {"cx": cx}
        exec(builder.code, names)
        assert names["network"].stages == builder.network.stages
