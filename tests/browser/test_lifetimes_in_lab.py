from browser.lab import command, draw, expect, in_kernel, wait_for_kernel
from samples import SEVEN

CELLS = [
    "import gc, cnn_explorable as cx\npad = cx.Pad(cx.pretrained('digits'))\npad",
    "cx.Softmax(pad)",
    "1",
]
ALIVE = "sum(type(each) is cx.Softmax for each in gc.get_objects())"


def on_the_follower(page, *names):
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    for name in names:
        command(page, f"notebook:{name}")


def follows(page):
    page.wait_for_timeout(2500)  # past the grace that a widget without a view has
    pad, follower = page.locator(".cx-card").all()
    pad.get_by_role("button", name="Clear").click()
    expect(follower.get_by_role("status")).to_contain_text("Nothing to read")
    draw(pad, SEVEN, steps=2)
    expect(follower.get_by_role("status")).to_contain_text("Read as 7")
    return in_kernel(page, ALIVE) == 1


def test_a_widget_lives_just_as_long_as_the_notebook_shows_it(lab):
    with lab.notebook(CELLS) as page:
        on_the_follower(page, "run-cell", "run-cell", "move-cell-down", "move-cell-up")
        assert follows(page)

        path = page.evaluate("jupyterapp.shell.currentWidget.context.path")
        command(page, "docmanager:save")
        command(page, "application:close")
        page.wait_for_timeout(2500)
        command(page, "docmanager:open", path=path)
        wait_for_kernel(page)
        assert follows(page)

        on_the_follower(page, "run-cell")
        assert follows(page)
        on_the_follower(page, "clear-cell-output")
        assert any(page.wait_for_timeout(1000) or in_kernel(page, ALIVE) == 0 for _ in range(30))
        assert page.errors == []
