"""Jupyter Notebook: version 7 or, on Colab's pins, the classic one with ipykernel 6."""

import re
from importlib.metadata import version

import pytest
from browser.lab import draw, expect, needs_chromium, pixels, press, running_lab, wait_for_kernel

pytestmark = [pytest.mark.slow, needs_chromium]

CELLS = [
    "import cnn_explorable as cx\n"
    'trainer = cx.Trainer(cx.digit_network(), cx.local_dataset("digits"), cx.Recipe(epochs=1000))\n'
    "cx.Explorer(trainer)",
    "await trainer.run()",
    'print("went", "on")',
]


def test_a_learner_draws_and_steers_a_run_that_a_cell_awaits(tmp_path):
    classic = version("notebook").startswith("6")
    program = ["notebook"] if classic else ["notebook", "--expose-app-in-browser"]
    with running_lab(tmp_path, program) as lab, lab.page() as page:
        page.goto(f"http://127.0.0.1:{lab.port}/notebooks/{lab.write(CELLS)}?token={lab.token}")
        if classic:
            page.wait_for_function("window.Jupyter?.notebook?.kernel?.widget_manager")
            page.wait_for_function("Jupyter.notebook.kernel.info_reply.status === 'ok'")
            page.evaluate("Jupyter.notebook.execute_all_cells()")
        else:
            wait_for_kernel(page)
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        explorer, trainer = page.locator(".cx-card").first, page.locator(".cx-trainer")
        expect(trainer).to_contain_text(re.compile(r"left\. 9\d\.\d% right"), timeout=120_000)
        draw(explorer, [[(0.5, 0.1), (0.5, 0.9)]])
        expect(explorer.get_by_role("status")).to_contain_text("Read as 1")
        red, _, blue = pixels(explorer.locator(".cx-beside canvas")).T
        assert (red > blue + 60).mean() > 0.01  # the maps' orange
        assert explorer.bounding_box()["height"] < 600

        expect(page.get_by_text("went on")).to_have_count(0)
        press(trainer, "Pause")
        expect(page.get_by_text("went on")).to_be_attached()
        press(trainer, "Resume")
        expect(trainer).to_contain_text("Training: step")
        press(trainer, "Stop")
        expect(trainer.get_by_role("status")).to_contain_text("Stopped")
