"""Every notebook, run in JupyterLab. Tests have no full data set, so it gets the starters."""

import nbformat
import pytest
from book import NOTEBOOKS
from playwright.sync_api import TimeoutError as TimedOut

pytestmark = pytest.mark.slow

WIDGET, CHART = "application/vnd.jupyter.widget-view+json", "application/vnd.plotly.v1+json"
NOTEBOOK = "jupyterapp.shell.currentWidget.content"
FINISHED = f"""() => {{
    const cells = [...{NOTEBOOK}.model.cells].filter(cell => cell.type === "code");
    const failed = cell => cell.outputs.toJSON().some(output => output.output_type === "error");
    return cells.every(cell => cell.executionCount) || cells.some(failed);
}}"""
# A pad may rightly be empty. Any other canvas in sight must have at least two colours.
PAINTED = """cell => [...cell.querySelectorAll("canvas:not(.cx-paper canvas)")]
    .filter(canvas => canvas.checkVisibility())
    .every(canvas => {
        const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(image.data.buffer);
        return pixels.some(pixel => pixel !== pixels[0]);
    })"""
# Each of a widget's views gets its canvas a little after the widget itself appears.
BUILT = """cell => [...cell.querySelectorAll(".cx-view")]
    .every(view => view.querySelector("canvas"))"""
WIDGET_ERROR = ".cx-problem, .jupyter-widgets-error-widget, :text('Error displaying widget')"


def faults(page, patience=60_000):
    """All that is wrong once the cells have run. A canvas has `patience` ms to be painted."""
    page.wait_for_function(FINISHED, timeout=600_000, polling=250)
    found = []
    for number, cell in enumerate(page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")):
        outputs = cell.get("outputs", [])
        for output in outputs:
            if output["output_type"] == "error" or output.get("name") == "stderr":
                found.append(f"cell error in {number}: {output.get('evalue') or output['text']}")
        kinds = [kind for output in outputs for kind in output.get("data", {})]
        if WIDGET in kinds or CHART in kinds:
            found += faults_on_screen(page, number, kinds, patience)
    logged = [message.text for message in page.console if message.type == "error"]
    return found + [f"console error: {text}" for text in logged + page.errors]


def faults_on_screen(page, number, kinds, patience):
    # JupyterLab may leave a cell out of the page until it is scrolled into view.
    page.evaluate(f"n => {NOTEBOOK}.scrollToItem(n, 'start')", number)
    cell = page.locator(f"[data-windowed-list-index='{number}']")
    errors = cell.locator(".jp-OutputArea").locator(WIDGET_ERROR)
    for place in range(kinds.count(CHART)):
        chart = cell.locator(".jp-RenderedPlotly").nth(place)
        chart.locator(".plot-img").dispatch_event("mouseenter")  # until then it shows its PNG
        chart.locator(".trace").first.wait_for(state="attached", timeout=90_000)
    if WIDGET in kinds:
        cell.locator(".jupyter-widgets, canvas").or_(errors).first.wait_for(timeout=90_000)
    found = []
    try:
        painted = f"cell => ({BUILT})(cell) && ({PAINTED})(cell)"
        page.wait_for_function(painted, arg=cell.element_handle(), timeout=patience, polling=250)
    except TimedOut:
        found.append(f"blank canvas in {number}")
    return found + [f"widget error in {number}: {text}" for text in errors.all_inner_texts()]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_every_widget_comes_to_life(lab, path):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    with lab.notebook(notebook, wait=False, viewport={"width": 1440, "height": 900}) as page:
        assert faults(page) == []


def test_each_kind_of_fault_is_noticed_even_far_off_the_screen(lab):
    tall = "print('\\n' * 90)"
    cells = [
        "import ipycanvas, ipywidgets, IPython\n" + tall,
        "ipycanvas.Canvas()",
        """ipywidgets.HTML('<p class="cx-problem">Broken</p>')""",
        f"display({{'{WIDGET}': dict(model_id='none', version_major=2)}}, raw=True)",
        "IPython.display.Javascript('console.error(`Logged`)')",
        *[tall] * 5,
        "1 / 0",
    ]
    with lab.notebook(cells, wait=False, viewport={"width": 1440, "height": 900}) as page:
        found = faults(page, patience=2_000)
    assert {
        "blank canvas in 1",
        "widget error in 2: Broken",
        "widget error in 3: Error displaying widget: model not found",
        "console error: Logged",
        "cell error in 10: division by zero",
    } <= set(found)
