import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
from browser.lab import CHROMIUM, QUIET, expect, needs_chromium, place
from playwright.sync_api import sync_playwright

TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}


@contextmanager
def running_app(folder, *arguments):
    """Gives the address that the command prints, and its process."""
    command = [sys.executable, "-m", "cnn_explorable.cli", "app", "--no-browser", *arguments]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(homes, str(folder)) | {"JUPYTER_TOKEN": ""}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    ) as app:
        try:
            yield next(line.strip() for line in app.stderr if line.startswith("http")), app
        finally:
            app.terminate()
            app.communicate(timeout=60)


def draw_with_a_finger(page, stroke):
    screen, paper = page.context.new_cdp_session(page), page.locator(".cx-paper canvas")
    kinds = ["touchStart"] + ["touchMove"] * (len(stroke) - 1)
    for kind, point in zip(kinds, stroke, strict=True):
        x, y = place(paper, *point)
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def wait_for_the_maps(page):
    page.wait_for_function(
        """() => {
            const maps = document.querySelector(".cx-beside canvas");
            return maps?.getContext("2d").getImageData(0, 0, maps.width, 400).data.some(Boolean);
        }""",
        timeout=120_000,
    )


@needs_chromium
def test_a_tablet_needs_the_token_and_can_then_draw_and_reload(tmp_path):
    (tmp_path / "voila.json").write_text('{"Voila": {"token": ""}}')
    with running_app(tmp_path, "digits") as (address, app), sync_playwright() as playwright:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=\w{24}", address)
        bare = address.partition("?")[0]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page, errors, elsewhere = browser.new_page(**TABLET), [], []
        page.set_default_timeout(120_000)
        page.route(
            re.compile(f"^(?!{re.escape(bare)})http"),
            lambda route: (elsewhere.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(bare)
        for phrase in ("wrong", address.partition("=")[2]):
            expect(page.locator("input:visible")).to_have_count(1)
            page.locator("input").fill(phrase)
            page.locator("input").press("Enter")
            if phrase == "wrong":
                expect(page.get_by_role("alert")).to_be_visible()
        wait_for_the_maps(page)
        status = page.get_by_role("status")
        expect(status).to_contain_text("Read as 7")
        assert "import" not in page.locator("body").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") == 820
        draw_with_a_finger(page, [(0.5, 0.1), (0.5, 0.5), (0.5, 0.9)])
        expect(status).to_contain_text("Read as 1")

        kernel = json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
        page.reload()
        wait_for_the_maps(page)
        expect(status).to_contain_text("Read as 7")
        assert page.request.get(f"{bare}api/kernels/{kernel}").status == 404
        assert (errors, elsewhere) == ([], [])

        page.set_viewport_size({"width": 1920, "height": 1080})  # a projector
        page.wait_for_timeout(6000)
        assert page.locator(".cx-beside canvas").bounding_box()["width"] > 1800
        notice = page.get_by_text("this answer is out of date")
        expect(notice).to_be_hidden()
        (kernel,) = psutil.Process(app.pid).children()
        kernel.kill()
        expect(notice).to_be_visible(timeout=10_000)
