import numpy as np
import onnx
import pytest
from foreign import assert_same_answers, random_images
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from samples import SHAPED, UNUSUAL, any_network

import cnn_explorable as cx

RNG = np.random.default_rng(0)


def model_of(shape, *nodes, opset=13):
    """Each node is (kind, inputs, options). An input is an array, or the number of a result."""
    made, constants = [], []
    for number, (kind, inputs, options) in enumerate(nodes, 1):
        names = [f"v{a}" if isinstance(a, int) else f"c{number}{n}" for n, a in enumerate(inputs)]
        given = zip(inputs, names, strict=True)
        constants += [numpy_helper.from_array(a, n) for a, n in given if not isinstance(a, int)]
        made.append(helper.make_node(kind, names, [f"v{number}"], f"node{number}", **options))
    image = helper.make_tensor_value_info("v0", TensorProto.FLOAT, ["batch", *shape])
    scores = helper.make_tensor_value_info(f"v{len(nodes)}", TensorProto.FLOAT, None)
    graph = helper.make_graph(made, "mine", [image], [scores], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def weights(*shape):
    return RNG.normal(0, 0.4, shape).astype(np.float32)


AS_EXPORTERS_WRITE = model_of(
    (9, 9, 3),
    ("Transpose", [0], {"perm": [0, 3, 1, 2]}),
    ("Conv", [1, weights(4, 3, 2, 2)], {"auto_pad": "SAME_LOWER"}),
    ("Add", [2, weights(4, 1, 1)], {}),
    ("Clip", [3, np.array(0, "f"), np.array(6, "f")], {}),
    ("MaxPool", [4], {"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1}),
    ("Shape", [5], {}),
    ("Gather", [6, np.array([0])], {}),
    ("Concat", [7, np.array([-1])], {"axis": 0}),
    ("Reshape", [5, 8], {}),
    ("Mul", [9, weights(100)], {}),
    ("Reshape", [weights(4, 25, 3), np.array([100, 3])], {}),
    ("MatMul", [10, 11], {}),
    ("Sub", [weights(3), 12], {}),
)


@pytest.mark.parametrize("apart", [False, True])
def test_it_matches_the_reference_runtime(apart, tmp_path):
    model, images = onnx.ModelProto(), random_images((9, 9, 3))
    model.CopyFrom(AS_EXPORTERS_WRITE)
    onnx.save(model, tmp_path / "a.onnx", save_as_external_data=apart, location="a.data")
    (scores,) = ReferenceEvaluator(AS_EXPORTERS_WRITE).run(None, {"v0": images})
    assert_same_answers(cx.load_network(tmp_path / "a.onnx", scaling="0..1"), scores, images)
    if apart:
        (tmp_path / "a.data").unlink()
        with pytest.raises(cx.InputError, match=r"needs its weights, a\.data"):
            cx.load_network(tmp_path / "a.onnx", scaling="0..1")


@pytest.mark.parametrize("name", [*UNUSUAL, *SHAPED])
def test_a_saved_network_runs_elsewhere_and_opens_again(name, tmp_path):
    network, path = any_network(name), tmp_path / "a.onnx"
    network.save(path)
    onnx.checker.check_model(path, full_check=True)
    images = random_images(network.input_shape, 2)
    (found,) = ReferenceEvaluator(str(path)).run(None, {"images": images.transpose(0, 3, 1, 2)})
    np.testing.assert_allclose(found, network.predict(images), atol=1e-5)
    again = cx.load_network(path)
    assert (again.classes, again.framing) == (network.classes, network.framing)
    assert [stage.shape for stage in again.stages] == [stage.shape for stage in network.stages]
    np.testing.assert_allclose(again.predict(images), found, atol=1e-5)


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([("Relu", [0], {}), ("Concat", [0, 1], {"axis": 1})], r"node2 \(Concat\).*branches"),
        ([("LRN", [0], {"size": 3})], r"node1 \(LRN\).*no such layer"),
        ([("Conv", [0, weights(3, 1, 3, 3)], {"group": 3})], "grouped"),
        ([("Conv", [0, weights(3, 3, 3, 3)], {"pads": [9999] * 4})], "over 1,000,000 values"),
        ([("Softmax", [0], {})], "not that of a list of scores"),
        ([("Relu", [0], {})], "Only a classifier"),
    ],
)
def test_what_is_no_chain_is_refused_by_name(nodes, words, tmp_path):
    onnx.save(model_of((3, 8, 8), *nodes), tmp_path / "a.onnx")
    with pytest.raises(cx.InputError, match=words):
        cx.load_network(tmp_path / "a.onnx", scaling="0..1")
