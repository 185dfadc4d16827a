import json

from browser.lab import command, draw, expect, place

MARKUP = "<b>山</b> $x$"
SHAPES = {
    MARKUP: [[(0.1, 0.9), (0.5, 0.1), (0.9, 0.9), (0.1, 0.9)]],
    "cross": [[(0.1, 0.5), (0.9, 0.5)], [(0.5, 0.1), (0.5, 0.9)]],
}


def test_name_draw_train_try_and_keep(lab, tmp_path):
    cells = ["import cnn_explorable as cx\ncx.Collector()"]
    with lab.notebook(cells, has_touch=True) as page:
        card = page.locator(".cx-card")
        status, add = card.get_by_role("status"), card.get_by_role("button", name="Add drawing")
        expect(status).to_contain_text("Read as heart", timeout=90_000)
        assert not (lab.folder / "my-drawings.json").exists()
        for name, strokes in SHAPES.items():
            card.get_by_label("New class").fill(name)
            page.keyboard.press("Enter")
            expect(status).to_contain_text(f"Chosen: {name}")
            expect(card.get_by_text("Draw here")).to_be_visible()
            draw(card, strokes, steps=3)
            add.click()
            expect(status).to_contain_text(f"{name}: 1")
            expect(card.get_by_text("Draw here")).to_be_visible()
        card.get_by_role("button", name="Train").click()
        expect(status).to_contain_text("Trained.", timeout=120_000)
        draw(card, [[(0.2, 0.8), (0.45, 0.2), (0.8, 0.75), (0.2, 0.8)]], steps=3)
        expect(status).to_contain_text(f"Read as {MARKUP}")

        card.get_by_role("button", name="Download").click()
        with page.expect_download() as download:
            card.get_by_role("link", name="Save my-drawings.json").click()
        download.value.save_as(tmp_path / "kept.json")
        page.touchscreen.tap(
            *place(card.get_by_role("application", name="The drawings"), 0.2, 0.35)
        )
        card.get_by_role("button", name="Remove drawing").click()
        expect(status).to_contain_text(f"{MARKUP}: 0")

        command(page, "notebook:run-all-cells")
        expect(card.get_by_role("link")).to_have_count(0)
        expect(status).to_contain_text(f"{MARKUP}: 0, cross: 1")
        card.locator("input[accept='.json']").set_input_files(tmp_path / "kept.json")
        expect(status).to_contain_text(f"{MARKUP}: 1, cross: 1")
        assert page.errors == []

        notice = "getComputedStyle(document.querySelector('.cx-card'), '::before').content"
        assert page.evaluate(notice) == "none"
        for kernel in json.loads(lab.request("api/kernels")):  # as the memory limit does
            lab.request(f"api/kernels/{kernel['id']}", "DELETE")
        page.evaluate("jupyterapp.serviceManager.kernels.refreshRunning()")
        page.wait_for_function(f"{notice}.includes('kernel has stopped')")
