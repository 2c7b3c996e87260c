"""The forms of Cohorts, Meeting, Export and Bring back, filled in as people do: no Enter, two clicks."""

from contextlib import closing
from itertools import count

import pytest
from playwright.sync_api import expect

from storage.database import Database
from storage.queries.selections import Decision
from tests.browser.finishing import download, open_on
from tests.browser.navigating import at_rest, choose, unfold, visit
from tests.browser.server import Server
from tests.libreoffice import type_and_save
from tests.work import Work
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files
from workflows.selections import lists, log
from workflows.shortlist import meeting

_numbers = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lists") / "lists.sqlite") as running:
        yield running


@pytest.fixture
def page(kept_page):
    return kept_page


@pytest.fixture
def workspace(server, tmp_path):
    """Cohort 2024, with names that a spreadsheet likes to turn into numbers and dates."""
    names = ("007", "1E5", "3-4", "Müller 小麦", "Plain")
    rows = "".join(f"{name},2024,{88.9 - place:.1f}\n" for place, name in enumerate(names))
    (tmp_path / "lines.csv").write_text(f"line,cohort,yield\n{rows}", encoding="utf-8")
    with closing(Database(server.database)) as database:
        made = ensure_programme(database, LocalOwner(), f"Oats {next(_numbers)}")
        import_files(made, [tmp_path / "lines.csv"])
        yield made


def click_twice(page, label):
    at_rest(page)
    page.get_by_role("button", name=label, exact=True).dblclick(delay=30)


def test_a_selection_is_started_renamed_and_deleted(page, server, workspace):
    page.goto(f"{server.url}/?programme={workspace.programme.name}")
    unfold(page, "More options")
    page.get_by_label("Name of this selection").fill("Organic")
    page.get_by_role("textbox", name="Breeder").fill("Ana")
    click_twice(page, "Start selecting")
    expect(page.locator("h1")).to_have_text("Cohort 2024 · Organic")
    assert [lists.titled(each) for each in log.list_selections(workspace)] == ["Organic (Ana's)"]

    visit(page, "home")
    unfold(page, "Rename or delete a selection")
    choose(page, "Selection to change", "2024 · Organic (Ana's)")
    page.get_by_label("New name").fill("")
    click_twice(page, "Rename")
    expect(page.locator(".be-error")).to_contain_text("name has 1 to")
    page.get_by_label("New name").fill("Low *input*")
    click_twice(page, "Rename")
    expect(page.get_by_role("row", name="2024")).to_contain_text("Low *input* (Ana's)")

    page.reload()
    unfold(page, "Rename or delete a selection")
    choose(page, "Selection to change", "2024 · Low *input* (Ana's)")
    expect(page.get_by_label("New name")).to_have_value("Low *input*")
    page.get_by_text("Delete it").click()
    expect(page.get_by_text("will go, with its 0 decisions")).to_be_visible()
    click_twice(page, "Delete this selection")
    expect(page.get_by_role("row", name="2024")).to_contain_text("Waiting")
    expect(page.locator(".be-error")).to_have_count(0)


def test_after_a_meeting_its_list_is_counted_exported_and_carried(page, server, workspace, tmp_path):
    mine, ben = Work(workspace, "2024", target=3), Work(workspace.acting_as("Ben"), "2024")
    mine.decide("accept", "007", "1E5", "Plain")
    ben.decide("accept", "007")
    ben.decide("reject", "1E5")
    open_on(page, server, "meeting", mine)
    page.get_by_role("textbox", name="Lines to keep").fill("0")
    click_twice(page, "Start settling")
    expect(page.locator(".be-error")).to_contain_text("whole number")
    page.get_by_role("textbox", name="Lines to keep").fill("2")
    click_twice(page, "Start settling")
    expect(page.get_by_text("1 of 2 accepted · 2 to settle")).to_be_visible()
    (ours,) = meeting.meetings(workspace, mine.info.id)
    retest = Decision(mine.entry("Plain"), "accept", destination="retest")
    log.mark(workspace, ours, [Decision(mine.entry("1E5"), "reject"), retest])

    open_on(page, server, "finish", mine)
    expect(page.locator(".be-heading")).to_contain_text("The cohort's list is Meeting (the programme's)")
    assert download(page, "Name list", tmp_path / "names.txt").read_text().split() == ["007", "Plain"]
    choose(page, "List", "Selection 1 (Breeder's)")
    expect(page.locator(".be-heading")).to_contain_text("This is Selection 1")
    choose(page, "List", "Meeting (the programme's)")
    page.get_by_text("Carry the accepted lines").click()
    page.get_by_role("textbox", name="Cohort").fill("")
    click_twice(page, "Finish and carry 2 lines")
    expect(page.locator(".be-error")).to_contain_text("needs a name")
    page.get_by_role("textbox", name="Cohort").fill("AYT 2025")
    page.get_by_role("textbox", name="Stage").fill("AYT")
    click_twice(page, "Finish and carry 2 lines")
    expect(page.get_by_role("button", name="Reopen to change")).to_be_visible()
    made = [(each.name, each.stage, each.candidates) for each in list_cohorts(workspace)[1:]]
    assert (made, mine.state.finished) == ([("AYT 2025", "AYT", 1), ("2025", None, 1)], False)
    page.get_by_text("Carry the accepted lines").click()
    expect(page.get_by_role("textbox", name="Cohort")).to_have_value("AYT 2025")
    visit(page, "home")
    cells = page.get_by_role("row", name="2024").get_by_role("cell")
    expect(cells).to_have_text(
        ["2024", "", "5", "2", "Decided", "Design the next trial", "Meeting (the programme's)"]
    )


def test_what_is_typed_in_libreoffice_reaches_the_screen(page, server, workspace, tmp_path):
    mine = Work(workspace, "2024", target=3)
    mine.mark("007", "accept", note="two\nlines")
    mine.mark("1E5", "accept")
    open_on(page, server, "finish", mine)
    marked = type_and_save(
        download(page, "Excel workbook", tmp_path / "list.xlsx"),
        tmp_path / "marked.xlsx",
        decision={"1E5": "reject", "3-4": "Accept", "Müller 小麦": "accept"},
        destination={"3-4": "parent"},
        reason={"1E5": "no seeds"},
        note={"3-4": "1/2", "Müller 小麦": "=0,50 größer"},
        tags={"3-4": "007"},
    )
    page.get_by_role("button", name="Bring back a marked-up workbook").click()
    page.locator("input[type=file]").set_input_files(marked)
    expect(page.locator("h3")).to_have_text(["3 changes"])
    click_twice(page, "Import 3 changes")
    expect(page.get_by_role("button", name="Undo: changed 3 lines")).to_be_visible()
    assert (len(mine.state.steps), mine.of("1E5").reason, mine.of("1E5").answer) == (3, "no seeds", None)
    visit(page, "finish")
    rows = page.locator(".be-table tbody tr")
    expect(rows).to_have_count(3)
    shown = [
        ["007", "88.9", "two"],
        ["3-4", "86.9", "1/2", "007", "Parent"],
        ["Müller 小麦", "85.9", "=0,50 größer"],
    ]
    for row, texts in zip(rows.all(), shown, strict=True):
        for text in texts:
            expect(row).to_contain_text(text)


def test_a_year_out_of_range_is_refused_and_not_passed_over(page, server, workspace):
    page.goto(f"{server.url}/data?programme={workspace.programme.name}")
    page.get_by_role("spinbutton", name="Year").fill("20245")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".be-error")).to_contain_text("20245 is not a year")


def test_a_meeting_keeps_the_view_and_the_destination_and_its_sides_say_when_it_is_over(
    page, server, workspace
):
    mine = Work(workspace, "2024", trait_order=("yield",))
    mine.mark("Plain", "accept", destination="parent")
    Work(workspace.acting_as("Ben"), "2024").mark("Plain", "reject")
    open_on(page, server, "meeting", mine)
    page.get_by_role("button", name="Start settling").click()
    page.get_by_role("button", name="Accept Plain").click()
    expect(page.get_by_text("all settled")).to_be_visible()
    ours = lists.cohort_list(workspace, mine.info.id)
    assert (ours.of(mine.entry("Plain")).destination, ours.settings.trait_order) == ("parent", ("yield",))
    log.finish(workspace, ours.selection)
    open_on(page, server, "review", mine)
    expect(page.get_by_text("Deciding here does not change it")).to_be_visible()
