import numpy as np
from browser.lab import draw, expect, in_kernel

import cnn_explorable as cx

# -7.1, in shares of the pad
STROKES = [
    [(0.68, 0.5), (0.72, 0.5)],
    [(0.74, 0.25), (0.8, 0.25), (0.76, 0.75)],
    [(0.815, 0.74)],
    [(0.85, 0.25), (0.848, 0.75)],
]


def test_writing_is_read_corrected_and_saved(lab, tmp_path):
    with lab.notebook(["import cnn_explorable as cx\nreader = cx.LineReader()\nreader"]) as page:
        card = page.locator(".cx-card")
        total, first = card.locator(".cx-total strong"), card.get_by_label("Line 1", exact=True)
        expect(total).to_have_text("168.40", timeout=90_000)

        draw(card, STROKES, steps=3)
        expect(first).to_have_value("-7.1")
        bar = np.array(in_kernel(page, "reader.pad.paper.page['strokes'][0]"))
        np.testing.assert_allclose(bar[[0, -1]], [(3400, 500), (3600, 500)], atol=12)
        first.press("End")
        first.press_sequentially("5 20")
        expect(total).to_have_text("12.85")

        cx.sample_receipt().save(tmp_path / "receipt.jpg")
        card.locator("input[type=file]").set_input_files(tmp_path / "receipt.jpg")
        expect(total).to_have_text("168.40")
        card.get_by_role("button", name="Undo").click()
        expect(first).to_have_value("-7.15 20")
        expect(total).to_have_text("12.85")

        expect(card.get_by_role("status")).to_contain_text("Total 12.85")
        with page.expect_download() as download:
            card.get_by_role("link").click()
        assert download.value.path().read_text("utf-8-sig").splitlines()[-1] == "total,,12.85,"
        assert page.errors == []
