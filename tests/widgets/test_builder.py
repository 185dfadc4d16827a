from samples import EVERY_NETWORK, any_network

import cnn_explorable as cx


def test_an_edit_updates_the_shapes_and_an_impossible_one_keeps_the_network():
    builder = cx.Builder()
    conv, _, pool, *_ = builder._rows.children
    conv._numbers.children[1].value = 5
    assert builder.network.layers[0] == cx.Conv(8, 5)
    assert "<span>24 × 24 × 8</span><span>208</span><span>115,200</span>" in conv._figures.value
    pool._numbers.children[0].value = 30
    assert "Layer 3, MaxPool(30), gets 24 × 24 × 8" in builder.state.problem
    assert builder.network.layers[2] == cx.MaxPool(2)


def test_its_code_builds_the_same_layers():
    for name in EVERY_NETWORK:
        builder, names = cx.Builder(any_network(name)), {"cx": cx}
        exec(builder.code, names)
        assert names["network"].stages == builder.network.stages
