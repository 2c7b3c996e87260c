import os
from contextlib import ExitStack, contextmanager

import pytest

from tests.browser.server import Server, find_chromium, launched_chromium, launched_firefox
from tests.needs import require


@pytest.fixture(scope="session")
def browser():
    """Chromium, or the Firefox at TEST_FIREFOX. Playwright 1.62 drives Firefox 153; 1.66 does not."""
    firefox = os.environ.get("TEST_FIREFOX")
    require(firefox or find_chromium(), "needs Chromium on the PATH")
    with launched_firefox(firefox) if firefox else launched_chromium() as launched:
        yield launched


@contextmanager
def _profile(browser):
    """A browser profile on a laptop's screen. The test fails if a page asks another host for anything."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as profile:
        profile.set_default_timeout(60_000)
        asked = []
        profile.on("request", lambda request: asked.append(request.url))
        yield profile
        assert [
            url
            for url in asked
            if not url.startswith(("http://127.0.0.1:", "http://localhost:", "data:", "blob:"))
        ] == []


@pytest.fixture
def context(browser):
    with _profile(browser) as profile:
        yield profile


@pytest.fixture(scope="module")
def kept_page(browser):
    """One tab for a whole module, which spares each test the loading of Streamlit's scripts."""
    with _profile(browser) as profile:
        yield profile.new_page()


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def serve():
    """`serve(database)` starts the app, and it is stopped when the test ends."""
    with ExitStack() as servers:
        yield lambda database, **options: servers.enter_context(Server(database, **options))
