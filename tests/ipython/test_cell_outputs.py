"""Running cells again, in a real kernel."""

import pytest
from jupyter_client.manager import start_new_kernel

START = """
import gc, cnn_explorable as cx
from samples import TINY, scrambled
pad = cx.Pad(scrambled(TINY))
def alive(kind): return sum(type(each) is kind for each in gc.get_objects())
"""


@pytest.fixture(scope="module")
def run(pytestconfig):
    manager, client = start_new_kernel(cwd=pytestconfig.rootpath / "tests")

    def run(code, cell=None):
        """What the code displays. JupyterLab names the `cell`; some front ends do not."""
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        request["metadata"] = {"cellId": cell} if cell else {}
        client.shell_channel.send(request)
        shown = {}
        while True:
            message = client.get_iopub_msg(timeout=120)
            assert message["msg_type"] != "error", message["content"]["evalue"]
            if message["msg_type"] == "execute_result":
                shown = message["content"]["data"]
            ours = message["parent_header"].get("msg_id") == request["header"]["msg_id"]
            if ours and message["content"].get("execution_state") == "idle":
                return shown

    run(START)
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("code", "kind", "cell"),
    [
        ("cx.DenseLayers(pad)", "DenseLayers", "a"),
        ("cx.Softmax(pad)", "Softmax", None),
        ("display(cx.Saliency(pad))", "Saliency", "b"),
        ("maps = cx.FeatureMaps(pad)", "FeatureMaps", "c"),
        ("await cx.Trainer(scrambled(TINY), cx.local_dataset('digits')).run()", "Trainer", "d"),
    ],
)
def test_only_the_latest_widget_of_a_cell_lives(run, code, kind, cell):
    for _ in range(3):
        run(code, cell)
    assert run(f"gc.collect(); alive(cx.{kind})")["text/plain"] == "1"


def test_a_widget_lives_while_any_cell_shows_it(run):
    run("grid = cx.PixelGrid(pad); grid", "first")
    run("grid", "second")
    run("del grid", "first")
    assert run("alive(cx.PixelGrid)")["text/plain"] == "1"
    run("pass", "second")
    assert run("alive(cx.PixelGrid)")["text/plain"] == "0"


def test_a_network_shows_as_a_diagram_and_only_its_latest_stays_in_out(run):
    for _ in range(3):
        assert "image/png" in run("cx.digit_network()", "network")
        run("'a learner’s own'", "text")
    kinds = "[type(each) for each in Out.values()]"
    assert run(f"{kinds}.count(cx.Network), {kinds}.count(str), _")["text/plain"] == (
        "(1, 3, 'a learner’s own')"
    )
