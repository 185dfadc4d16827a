"""From the pointer to painted layers, in real JupyterLab in Chromium, beside a plotly heatmap.

python benchmarks/latency.py
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from report import head, row
from slow_link import SlowLink

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser.lab import AS_ON_BINDER, place, running_lab

LAPTOP = {"viewport": {"width": 1440, "height": 900}}
EXPLORER = 'import cnn_explorable as cx\ncx.Explorer(cx.pretrained("{}"))'
HEATMAP = """
import ipywidgets, plotly.graph_objects as go
import cnn_explorable as cx
from cnn_explorable.widgets.core.card import Card
from cnn_explorable.widgets.core.pad_input import CharacterPad
from cnn_explorable.widgets.core.state import State

def atlas(maps):
    return maps.transpose(2, 0, 1).reshape(2, 16, 26, 26).swapaxes(1, 2).reshape(52, -1)

state = State(cx.pretrained("letters"))
state.show_example()
heatmap = go.Heatmap(z=atlas(state.reading.layers["conv1"]), zmid=0, showscale=False)
figure = go.FigureWidget([heatmap], {"width": 896, "height": 200, "template": {}})
state.observe(lambda c: figure.plotly_restyle({"z": [atlas(c.new.layers["conv1"])]}), "reading")
card = Card(state)
card.fill([ipywidgets.HBox([CharacterPad(state, card.jobs)])])
ipywidgets.VBox([card, figure])
"""
# Notes each pointer move, and the first animation frame after each repaint of the maps.
WATCH = """() => {
    window.moves = []; window.paints = [];
    addEventListener("pointermove", (event) => moves.push(event.timeStamp), true);
    const painted = () => requestAnimationFrame(() => paints.push(performance.now()));
    document.querySelector(".js-plotly-plot")?.on("plotly_afterplot", painted);
    const context = document.querySelector(".cx-beside canvas")?.getContext("2d");
    if (!context) return;
    const draw = context.drawImage.bind(context);
    context.drawImage = (...parts) => { draw(...parts); painted(); };
}"""
TRAINER = """
import cnn_explorable as cx
trainer = cx.Trainer(cx.letter_network(), cx.local_dataset("letters"), cx.Recipe(epochs=100))
trainer.start()
trainer
"""
PRESS = """(card, [name, word]) => new Promise((done) => {
    const began = performance.now();
    const watcher = new MutationObserver(() => {
        if (card.textContent.includes(word)) done(performance.now() - began), watcher.disconnect();
    });
    watcher.observe(card, {childList: true, subtree: true});
    [...card.querySelectorAll("button")].find((button) => button.textContent === name).click();
})"""
SPIRAL = [
    (0.5 + turn / 32 * np.cos(turn), 0.5 + turn / 32 * np.sin(turn))
    for turn in np.linspace(3, 13, 60)
]


def ready(page):
    page.locator(".cx-beside canvas, .js-plotly-plot .hm image").wait_for(timeout=60_000)
    page.wait_for_timeout(2000)
    page.evaluate(WATCH)
    return [place(page.locator(".cx-paper canvas"), *point) for point in SPIRAL]


def lag(page, quiet: int) -> float:
    """Milliseconds from the last move to the last paint, once nothing is painted for a while."""
    settled = f"paints.at(-1) > moves.at(-1) && performance.now() - paints.at(-1) > {quiet}"
    page.wait_for_function(settled, polling=50)
    return page.evaluate("paints.at(-1) - moves.at(-1)")


def one_move(page, points) -> float:
    page.mouse.move(*points[0])
    page.mouse.down()
    lags = []
    for point in points[1:41]:
        page.mouse.move(*point)
        lags.append(lag(page, 100))
    page.mouse.up()
    return median(lags)


def after_a_stroke(page, points) -> float:
    """Strokes of about a second."""
    lags = []
    for count in range(53, 60):
        page.get_by_role("button", name="Clear").click()
        page.wait_for_timeout(700)
        page.mouse.move(*points[0])
        page.mouse.down()
        for point in points[1:count]:
            page.mouse.move(*point)  # which waits for a frame of the screen
        page.mouse.up()
        lags.append(lag(page, 900))
    return median(lags)


def buttons(page) -> dict[str, float]:
    """The slowest of three presses, from the click until the Trainer's words change."""
    card, lags = page.locator(".cx-trainer"), {}
    card.get_by_text("left").wait_for(timeout=60_000)
    presses = [
        ("Pause", "Paused"),
        ("Resume", "Training"),
        ("Step", "Paused"),
        ("Resume", "Training"),
    ]
    for name, word in [
        *presses,
        ("Stop", "Stopped"),
        ("Start", "Preparing"),
        ("Reset", "Ready"),
        ("Start", "Preparing"),
    ] * 3:
        page.wait_for_timeout(1000)
        lags[name] = max(lags.get(name, 0), card.evaluate(PRESS, [name, word]))
    return lags


def on_a_slow_link(lab, link: SlowLink, words: str) -> None:
    link.round_trip, link.bits_a_second = 0, np.inf
    with lab.notebook([EXPLORER.format("letters")], port=link.port, **LAPTOP) as page:
        points = ready(page)
        for bits, speed, target in ((np.inf, "", 250), (1e6, " at 1 Mbit/s", 400)):
            link.round_trip, link.bits_a_second = 0.1, bits
            what = f"stroke's end to last frame, 100 ms round trip{speed}{words}"
            row(what, f"{after_a_stroke(page, points):.0f} ms", f"{target} ms")


def main() -> None:
    head("what", "measured", "target")
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
        link = SlowLink(lab.port)
        with lab.notebook([HEATMAP], **LAPTOP) as page:
            peer = one_move(page, ready(page))
            row("pointer to a plotly heatmap of the 32 first letter maps", f"{peer:.0f} ms", "")
        for name in ("letters", "digits"):
            with lab.notebook([EXPLORER.format(name)], **LAPTOP) as page:
                found = one_move(page, ready(page))
                target = f"35 ms, and {peer / 2:.0f} ms" if name == "letters" else "35 ms"
                row(f"pointer to every {name} layer painted", f"{found:.0f} ms", f"{target}")
        with lab.notebook([TRAINER], **LAPTOP) as page:
            lags = ", ".join(f"{name} {lag:.0f}" for name, lag in buttons(page).items())
            row("the Trainer's buttons while the letter network learns", f"{lags} ms", "200 ms")
        with lab.notebook([TRAINER], port=link.port, **LAPTOP) as page:
            link.round_trip, link.bits_a_second = 0.1, 1e6
            lags = ", ".join(f"{name} {lag:.0f}" for name, lag in buttons(page).items())
            row("the same, 100 ms round trip at 1 Mbit/s", f"{lags} ms", "")
        on_a_slow_link(lab, link, "")
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder), AS_ON_BINDER) as lab:
        on_a_slow_link(lab, SlowLink(lab.port), ", compressed as on Binder")


if __name__ == "__main__":
    main()
