import re

from browser.lab import command, draw, expect, in_kernel, place, press, wait_for_kernel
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


def wait_for_curves(card):
    """Until the canvas has a line in the first run's orange."""
    orange = """canvas => new Uint32Array(
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer
    ).filter(pixel => pixel === 0xff0a5add).length > 500"""
    card.page.wait_for_function(orange, arg=card.locator("canvas").first.element_handle())


def test_a_learner_steers_a_run_reloads_and_takes_the_network_home(lab, tmp_path):
    with lab.notebook(CELLS, wait=False) as page:
        card, explorer = page.locator(".cx-trainer"), page.locator(".cx-card").first
        expect(card).to_contain_text(re.compile(r"left\. 9\d\.\d% right"), timeout=120_000)
        draw(explorer, SEVEN)
        expect(explorer.get_by_role("status")).to_contain_text("Read as 7")
        card.locator(".noUi-handle").first.press("ArrowLeft")
        expect(card.locator(".cx-run")).to_contain_text("then rate 0.0003")
        expect(page.locator(".jp-OutputArea-output", has_text="went on")).to_have_count(0)

        press(card, "Pause")
        expect(page.locator(".jp-OutputArea-output", has_text="went on")).to_have_count(1)
        steps = in_kernel(page, "len(trainer.history.loss)")
        press(card, "Step")
        expect(card.get_by_role("status")).to_contain_text(f"Paused: step {steps + 1:,} of")
        wait_for_curves(card)

        command(page, "docmanager:save")
        page.reload()
        wait_for_kernel(page)
        wait_for_curves(card)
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
        expect(page.locator(".jp-OutputArea-output", has_text="interrupted")).to_be_visible()
        assert "Traceback" not in page.locator(".jp-Notebook").inner_text()
        expect(page.locator(".jp-OutputArea-output", has_text="went on")).to_have_count(0)
        page.wait_for_timeout(1000)  # the kernel drops whatever it gets just after an error
        assert in_kernel(page, "trainer.network.training[-1]['steps']") > 1

        press(card, "Start")  # now no cell is running
        expect(card).to_contain_text("left")
        command(page, "notebook:interrupt-kernel")
        expect(card.get_by_role("status")).to_contain_text("Stopped")
        expect(card.locator(".cx-run")).to_have_count(2)
        press(card, "Bring back")
        page.mouse.click(*place(card.locator(".cx-pointer").first, 0.045, 0.5))
        expect(card.get_by_role("status")).to_contain_text("Run 1 at step 0")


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
