import asyncio
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from traitlets.utils.importstring import import_item

from cnn_explorable import chapters
from cnn_explorable.hosting.kernels import Use, to_stop

ROOT = Path(__file__).parents[2]
BINDER = ROOT / "binder"
needs_bash = pytest.mark.skipif(sys.platform == "win32", reason="Binder’s scripts are for Linux.")


def idle(memory, began):
    return Use(began, began, memory, busy=False)


def busy(memory, began):
    return Use(began, began, memory, busy=True)


@pytest.mark.parametrize(
    ("uses", "stopped"),
    [
        ({"a": idle(600, 1), "b": busy(600, 2)}, ""),
        ({"a": idle(400, 2), "b": idle(400, 1), "c": busy(500, 3)}, "b"),
        ({"a": idle(400, 1), "b": idle(400, 2), "c": busy(1100, 3)}, "ab"),
        ({"a": idle(3000, 1)}, ""),
        ({"a": busy(900, 1), "b": idle(200, 2), "c": busy(500, 3)}, "b"),
        ({"a": busy(500, 1), "b": busy(500, 2), "c": idle(100, 3), "d": busy(700, 4)}, "ca"),
    ],
)
def test_idle_kernels_go_first_busy_ones_as_a_last_resort_and_the_newest_never(uses, stopped):
    assert to_stop(uses, room=1200, last_resort=1600) == list(stopped)


def test_work_in_the_background_keeps_a_kernel_busy_but_is_no_new_touch():
    use = idle(0, began=0)
    for second in range(10, 20):
        use.note(second, 0, cpu=second, message=None, running=False)
    assert (use.began, use.busy) == (10, True)
    use.note(30, 0, cpu=19.01, message=None, running=False)
    assert (use.began, use.busy) == (10, False)
    use.note(40, 0, cpu=19.01, message="a stroke", running=False)
    assert (use.began, use.busy) == (40, True)


def test_the_configured_manager_stops_the_older_of_two_real_kernels(tmp_path):
    settings = json.loads((BINDER / "jupyter_server_config.json").read_text())
    manager_class = import_item(settings["ServerApp"]["kernel_manager_class"])

    async def survivors():
        manager = manager_class(idle_limit=1, busy_limit=10**12, connection_dir=str(tmp_path))
        try:
            await manager.start_kernel(kernel_id="older")
            await manager.make_room()
            await manager.start_kernel(kernel_id="newer")
            async with asyncio.timeout(90):
                while len(manager) > 1:
                    await asyncio.sleep(0.1)
            return manager.list_kernel_ids()
        finally:
            await manager.shutdown_all(now=True)

    assert asyncio.run(survivors()) == ["newer"]


def test_the_pins_suit_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (BINDER / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    pins["python"] = (BINDER / "runtime.txt").read_text().strip().removeprefix("python-")
    needs = map(Requirement, [*project["dependencies"], f"python{project['requires-python']}"])
    suited = {need.name: pins[need.name] in need.specifier for need in needs if need.name in pins}
    assert suited == {"ipykernel": True, "jupyterlab": True, "python": True}
    assert "." in lines


def test_the_workspace_opens_the_first_chapter():
    data = json.loads((BINDER / "workspace.json").read_text())["data"]
    opened = data[data["layout-restorer:data"]["main"]["current"]]["data"]["path"]
    assert opened == f"notebooks/{chapters.first_chapter(ROOT / 'notebooks')}"


@needs_bash
def test_a_quota_sizes_the_thread_pools():
    limited = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    limited["LOKY_MAX_CPU_COUNT"] = "1"  # joblib takes the least of this and the cgroup's quota
    code = (
        "import os; from cnn_explorable.networks.cpu_fast.one_device import cores; "
        "print(os.environ['PJRT_NPROC'], os.environ['OPENBLAS_NUM_THREADS'], cores())"
    )
    command = [BINDER / "start", "python", "-c", code]
    assert subprocess.check_output(command, env=limited, text=True) == "1 1 1\n"


@needs_bash
@pytest.mark.parametrize(("failing", "status"), [("digits", 0), ("workspaces", 1)])
def test_a_failed_fetch_leaves_an_image_and_any_other_failure_none(tmp_path, failing, status):
    for name in ("jupyter", "cnn-explorable"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@"\ntest "$2" != {failing}\n')
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "NB_PYTHON_PREFIX": str(tmp_path)}
    result = subprocess.run(
        [BINDER / "postBuild"], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert result.returncode == status
    assert (tmp_path / "etc/jupyter/jupyter_server_config.json").is_file()
    if not status:
        assert result.stdout.splitlines()[1:] == ["download digits", "download letters"]
        assert result.stderr == "This image will use the digits-starter set.\n"
