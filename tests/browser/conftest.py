import pytest
from browser.lab import CHROMIUM, NO_CHROMIUM, running_server, with_browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip(NO_CHROMIUM)
    with running_server(tmp_path_factory.mktemp("lab")) as running:
        yield running


# Not for the whole run: Playwright keeps an event loop going, which other tests must not find.
@pytest.fixture(scope="module")
def lab(server):
    with with_browser(server) as running:
        yield running
