import re

from browser.lab import command, draw, expect, in_kernel, wait_for_kernel
from samples import SEVEN

import cnn_explorable as cx

CELLS = [
    "import cnn_explorable as cx\n"
    'data = cx.load_dataset("digits-starter")\n'
    "trainer = cx.Trainer(cx.digit_network(), data, cx.Recipe(epochs=1000))\n"
    'cx.Explorer(trainer.state, layers="conv1")',
    "await trainer.run()",
    'print("went on")',
]


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def wait_for_true_curves(page):
    """Until the chart in the browser holds what the kernel has measured."""
    accuracies = in_kernel(
        page, "[round(float(a), 4) for a in trainer.history.validation_accuracy]"
    )
    shown = "document.querySelector('.cx-trainer .js-plotly-plot')?.data?.at(-1).y"
    page.wait_for_function(f"y => String({shown}) === String(y)", arg=accuracies, timeout=60_000)


def test_a_learner_steers_a_run_reloads_and_takes_the_network_home(lab, tmp_path):
    with lab.notebook(CELLS, wait=False) as page:
        card, explorer = page.locator(".cx-trainer"), page.locator(".cx-card").first
        expect(card).to_contain_text(re.compile(r"left\. 9\d\.\d% right"), timeout=120_000)
        draw(explorer, SEVEN)
        expect(explorer.get_by_role("status")).to_contain_text("Read as 7")
        card.locator(".noUi-handle").first.press("ArrowLeft")
        expect(card.locator(".legendtext")).to_contain_text("then rate 0.0003")
        expect(page.locator(".jp-OutputArea-output", has_text="went on")).to_have_count(0)

        press(card, "Pause")
        expect(page.locator(".jp-OutputArea-output", has_text="went on")).to_have_count(1)
        steps = in_kernel(page, "len(trainer.history.loss)")
        press(card, "Step")
        expect(card.get_by_role("status")).to_contain_text(f"Paused: step {steps + 1:,} of")
        wait_for_true_curves(page)

        command(page, "docmanager:save")
        page.reload()
        wait_for_kernel(page)
        wait_for_true_curves(page)
        press(card, "Resume")
        expect(card).to_contain_text("Training: step")
        press(card, "Stop")
        expect(card.get_by_role("status")).to_contain_text("Stopped")

        press(card, "Download")
        with page.expect_download() as download:
            card.get_by_role("link", name="Save network").click()
        saved = cx.load_network(download.value.path())
        assert saved.evaluate(cx.load_dataset("digits-starter").test).accuracy > 0.9

        cx.pretrained("letters").save(tmp_path / "large.safetensors")  # over 10 MiB
        card.locator("input[type=file]").set_input_files(tmp_path / "large.safetensors")
        expect(card.get_by_role("status")).to_contain_text("Synthetic letters")
        expect(explorer).to_contain_text("Draw a letter")
        press(card, "Reset")
        expect(explorer).to_contain_text("Draw a digit")
        assert page.errors == []


def test_an_interrupt_stops_the_run_and_keeps_its_weights(lab):
    with lab.notebook(CELLS, wait=False) as page:
        card = page.locator(".cx-trainer")
        expect(card).to_contain_text("left", timeout=120_000)
        command(page, "notebook:interrupt-kernel")
        expect(card.get_by_role("status")).to_contain_text("Stopped")
        expect(page.locator(".jp-OutputArea-output", has_text="CancelledError")).to_be_visible()
        page.wait_for_timeout(1000)  # the kernel drops whatever it gets just after an error
        assert in_kernel(page, "trainer.network.training[-1]['steps']") > 1


def test_the_builder_answers_edits(lab):
    with lab.notebook(["import cnn_explorable as cx\nbuilder = cx.Builder()\nbuilder"]) as page:
        card = page.locator(".cx-builder")
        card.get_by_role("button", name="+").nth(2).click()
        expect(card.get_by_role("combobox")).to_have_count(6)
        card.get_by_role("combobox").nth(3).select_option(label="Conv")
        expect(card).to_contain_text("11 × 11 × 16")
        card.get_by_role("button", name="×").nth(4).click()
        expect(card.get_by_role("alert")).to_contain_text("Layer 5, Dense(10), gets 11 × 11 × 16")
        assert page.errors == []
