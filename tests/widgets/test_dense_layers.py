from samples import same_weights

import cnn_explorable as cx

NETWORK = cx.pretrained("digits")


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
