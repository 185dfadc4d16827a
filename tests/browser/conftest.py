import pytest
from browser.lab import CHROMIUM, running_lab


# Not for the whole run: Playwright keeps an event loop going, which other tests must not find.
@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("No Chromium on the PATH. Install one, or name it in the variable CHROMIUM.")
    with running_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running
