"""No decision is lost or overturned unseen: offline, beside a colleague, or when the database changes."""

import re
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from recommender.simulation import Design
from storage.backups import BackupReason
from storage.database import Database
from storage.queries import selections
from storage.queries.selections import Decision
from tests.browser.desk import Desk, cut_off
from tests.browser.finishing import open_on, saved
from tests.browser.navigating import at_rest
from tests.browser.server import Server
from tests.programmes import fill
from tests.work import Work
from workflows.core.workspace import LocalOwner, ensure_programme, open_programme
from workflows.selections import log
from workflows.shortlist import meeting


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("unsent") / "unsent.sqlite")) as database:
        filled = ensure_programme(database, LocalOwner())
        fill(filled, Design(sizes=(48, 48), markers=50, first_year=2022))
        yield filled


@pytest.fixture(scope="module")
def server(workspace):
    with Server(workspace.database.name) as running:
        yield running


@pytest.fixture
def mine(workspace):
    return Work(workspace, "2023", target=6)


def by_ben(work, name, verdict):
    ben = work.workspace.acting_as("Ben")
    log.mark(ben, work.selection, [Decision(work.entry(name), verdict)])


def held(page):
    return page.locator(".held li")


def test_an_offline_decision_overturns_no_other_until_the_breeder_says_so(page, server, mine):
    cut = cut_off(page)
    desk = Desk(page).open(server, mine.selection)
    cut.append(True)
    # Its clock says that this browser decided last.
    page.evaluate("void (Date.now = () => 4e12)")
    first, second, third = (desk.press(key) for key in "aah")
    for name in (first, second):
        by_ben(mine, name, "reject")
    cut.clear()
    expect(held(page)).to_have_text(
        [re.compile(f"{n} Accepted.*Ben has rejected it") for n in (first, second)]
    )
    expect(page.locator(".saved")).to_contain_text("2 not saved")
    assert mine.verdicts() == {first: "reject", second: "reject", third: "hold"}
    held(page).first.get_by_role("button", name="Apply mine").dblclick()
    held(page).get_by_role("button", name="Discard").click()
    desk.saved()
    assert mine.verdicts() == {first: "accept", second: "reject", third: "hold"}
    by_ben(mine, third, "accept")
    expect(page.get_by_role("alert")).to_contain_text(f"Ben changed your decision on {third}")


def test_decisions_that_missed_the_finish_wait_on_every_page(page, server, mine):
    cut = cut_off(page)
    desk = Desk(page).open(server, mine.selection)
    cut.append(True)
    names = [desk.press(key) for key in "axh"]
    mine.finish()
    cut.clear()
    expect(held(page)).to_have_count(3)
    expect(page.get_by_role("button", name="Reopen to change")).to_be_visible()
    page.goto(f"{server.url}/upload")
    held(page).last.get_by_role("button", name="Discard").click()
    page.get_by_role("button", name="Apply all").click()
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.startsWith('breeders-eye:'))")
    assert (mine.verdicts(), mine.state.finished) == ({names[0]: "accept", names[1]: "reject"}, False)


def test_a_tab_whose_selection_is_gone_opens_no_other(page, server, mine, workspace):
    colleague = Work(workspace.acting_as("Ben"), "2023")
    cut = cut_off(page)
    desk = Desk(page).open(server, mine.selection)
    cut.append(True)
    name = desk.press("a")
    with workspace.write() as connection:
        selections.delete_selection(connection, mine.selection.id)
    cut.clear()
    gone = page.get_by_text("The selection that this tab had open is no longer here")
    expect(gone).to_be_visible()
    # Nor if its number has gone to another.
    page.goto(page.url.replace(f"selection={mine.selection.id}", f"selection={colleague.selection.id}"))
    expect(gone).to_be_visible()
    expect(held(page)).to_contain_text(f"{name} Accepted")
    assert colleague.verdicts() == {}


def test_keys_go_on_while_the_app_is_stopped_and_wait_for_their_own_database(page, server, mine, tmp_path):
    own, copy = mine.workspace.database, tmp_path / "copy.sqlite"
    shutil.copy(own.back_up(BackupReason.REQUEST).path, copy)
    desk = Desk(page).open(server, mine.selection).settled()
    page.evaluate(
        """new MutationObserver(() => (window.boxed ||= Boolean(document.querySelector("[role=dialog]"))))
            .observe(document.body, { childList: true, subtree: true })"""
    )
    server.kill()
    try:
        expect(page.get_by_text("The app has stopped, or cannot be reached")).to_be_visible()
        page.wait_for_function("window.boxed && !document.querySelector('[role=dialog]')")
        name = desk.press("a")
        with Server(copy, port=server.port):
            expect(held(page)).to_contain_text(re.compile(f"{name} Accepted.*another database"))
    finally:
        server.start()
    desk.saved()
    assert mine.verdicts() == {name: "accept"}
    with closing(Database(copy)) as other:
        assert not log.load(open_programme(other, LocalOwner()), mine.selection.id).steps


def test_a_meeting_is_live_with_colleagues(page, server, mine, workspace):
    first, second, third = mine.cohort.names[3:6]
    ben = Work(workspace.acting_as("Ben"), "2023")
    mine.decide("accept", first, second)
    ben.decide("reject", first, second)
    mine.mark(third, "accept")
    mine.selection = meeting.begin(workspace, meeting.compare(workspace, [mine.selection, ben.selection]))
    open_on(page, server, "meeting", mine)
    rows = page.locator(".ballot tbody tr")
    expect(rows).to_have_count(2)
    by_ben(mine, first, "hold")
    expect(rows.first).to_have_class(re.compile("hold"))
    expect(page.locator(".toast")).to_have_text(f"Ben held {first}.")
    page.keyboard.press("t")
    saved(page)
    assert mine.of(first).destination == "retest"

    ben.mark(second, "reject", note="mildew")
    ben.mark(third, "reject")
    expect(rows.nth(1)).to_contain_text("mildew")
    page.get_by_role("button", name="Group them again").click()
    expect(rows).to_have_count(3)


def test_the_second_look_is_live_and_keeps_its_keys(page, server, mine):
    first, second, third = mine.cohort.names[3:6]
    mine.decide("hold", first, second, third)
    open_on(page, server, "second_look", mine)
    page.get_by_role("tab", name="On hold").click()
    rows = page.locator(".ballot tbody tr")
    expect(rows).to_have_count(3)
    by_ben(mine, first, "reject")
    expect(rows.filter(has_text=first)).to_have_class(re.compile("reject"))
    at_rest(page, page.get_by_role("button", name="Look again").click)
    expect(rows).to_have_count(2)
    top = rows.first.locator("b").inner_text()
    page.keyboard.press("a")
    expect(rows.first).to_have_class(re.compile("accept"))
    saved(page)
    assert mine.of(top).verdict == "accept"
