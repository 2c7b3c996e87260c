"""No page fails or leaves the breeder without a word, however little there is to show."""

import pytest
from playwright.sync_api import expect

from app import PAGES
from storage.database import Database
from tests.browser.navigating import at_rest, visit
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files
from workflows.selections import log

ON_A_LAPTOP = [name for menu in PAGES.values() for name in menu if name not in ("people", "account")]
PROGRAMMES = {
    "empty": None,
    "one line": "line,cohort,yield\nL1,2024,5\n",
    "no trait that varies": "line,cohort,selected,yield\nL1,2023,1,5\nL2,2023,0,5\nL3,2024,,5\nL4,2024,,\n",
}


def test_the_menu_has_at_most_seven_entries():
    assert len(PAGES[""]) + len(PAGES) - 1 <= 7


@pytest.mark.parametrize("lines", PROGRAMMES.values(), ids=list(PROGRAMMES))
def test_every_page_is_drawn(page, serve, tmp_path, lines):
    if lines:
        (tmp_path / "lines.csv").write_text(lines)
        workspace = ensure_programme(Database(tmp_path / "little.sqlite"), LocalOwner())
        import_files(workspace, [tmp_path / "lines.csv"])
        log.start(workspace, list_cohorts(workspace)[-1])
        workspace.database.close()
    page.goto(serve(tmp_path / "little.sqlite").url)
    at_rest(page)
    for name in reversed(ON_A_LAPTOP):
        visit(page, name)
        expect(page.locator(".be-heading, .be-message").first).to_be_visible()
        assert not page.get_by_text("Something went wrong").is_visible(), name
        assert not page.get_by_text("Page not found").is_visible(), name
