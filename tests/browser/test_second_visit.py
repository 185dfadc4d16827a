import pytest
from browser.lab import (
    AS_ON_BINDER,
    OUR_LAB,
    command,
    draw,
    expect,
    needs_chromium,
    running_lab,
    wait_for_kernel,
)

CELLS = [
    'import cnn_explorable as cx\ncx.Explorer(cx.pretrained("digits"))',
    'await cx.Trainer(cx.digit_network(), cx.local_dataset("digits"), cx.Recipe(steps=2)).run()',
]


def shows_pictures(page):
    expect(page.locator(".jp-RenderedImage img")).to_have_count(2)
    expect(page.locator(".cx-card")).to_have_count(0)
    return "model not found" not in page.locator(".jp-Notebook").inner_text()


@needs_chromium
@pytest.mark.parametrize(
    "program", [OUR_LAB, pytest.param(AS_ON_BINDER, marks=pytest.mark.slow)], ids=["lab", "binder"]
)
def test_widgets_come_back_live_with_their_kernel_and_as_pictures_without(program, tmp_path):
    with running_lab(tmp_path, program) as lab, lab.notebook(CELLS) as page:
        name = page.evaluate("jupyterapp.shell.currentWidget.context.path")
        command(page, "docmanager:save")
        page.reload()
        wait_for_kernel(page)
        explorer = page.locator(".cx-card").first
        draw(explorer, [[(0.5, 0.1), (0.5, 0.9)]])
        expect(explorer.get_by_role("status")).to_contain_text("Read as 1")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.reload()
        wait_for_kernel(page)
        assert shows_pictures(page)

    assert "widget-view" in (tmp_path / name).read_text("utf-8")
    with running_lab(tmp_path, program) as lab, lab.page() as page:
        lab.open(page, name)
        assert shows_pictures(page)
        command(page, "notebook:run-all-cells")
        expect(page.get_by_role("status").filter(has_text="Read as 7")).to_be_attached()
