"""From exploring a cohort to the next stage. Limits, reasons and the card's family are in test_review.py."""

import csv
import re
from collections import Counter
from itertools import count

import numpy as np
import pytest
from playwright.sync_api import expect

from recommender.simulation import Design
from storage.database import Database
from tests.browser.desk import Desk
from tests.browser.finishing import download, grid_cell, open_on, saved, view
from tests.browser.navigating import at_rest, choose, follow_menu, type_in, unfold, visit
from tests.browser.server import Server
from tests.programmes import fill
from tests.work import Work
from tests.workbooks import mark_up
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.selections import log
from workflows.selections.settings import Limit
from workflows.shortlist import meeting

DESIGN = Design(sizes=(64, 64, 96), markers=150, family_size=24, first_year=2021)
_numbers = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("finishing") / "finishing.sqlite") as running:
        yield running


@pytest.fixture
def page(kept_page):
    return kept_page


@pytest.fixture
def workspace(server):
    """A programme of the test's own."""
    made = ensure_programme(Database(server.database), LocalOwner(), f"Wheat {next(_numbers)}")
    fill(made, DESIGN)
    yield made
    made.database.close()


@pytest.fixture
def mine(workspace):
    return Work(workspace, "2023", target=6)


@pytest.fixture
def ranked(mine):
    return [row[0] for row in mine.ranked()]


def largest_family(cohort):
    ((family, _),) = Counter(filter(None, cohort.families)).most_common(1)
    return family, [name for name, its in zip(cohort.names, cohort.families, strict=True) if its == family]


def decide_together(page, action, lines, note="", *, picked=False):
    page.get_by_role(
        "button", name=f"Decide {lines} picked" if picked else f"Decide all {lines} shown"
    ).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name=action).click()
    button = dialog.get_by_role("button", name=f"{action} {lines} lines")
    expect(button).to_be_enabled()
    type_in(dialog.get_by_label("Add a note"), note)
    button.click()
    expect(page.get_by_text("as one step to undo")).to_be_visible()


def test_a_check_is_marked_in_the_app_and_a_limit_is_set_against_it(page, server, mine, ranked):
    check, cohort = ranked[40], mine.cohort
    open_on(page, server, "explore", mine)
    view(page, "Checks")
    choose(page, "Checks", check)
    page.get_by_role("button", name="Save checks").click()
    expect(page.get_by_text("now has 4 checks")).to_be_visible()

    follow_menu(page, "Limits")
    expect(page.locator("h1")).to_have_text("Limits")
    at_rest(page)
    choose(page, "Limit on Protein measured as", f"% of {check}")
    minimum = page.get_by_role("textbox", name="Minimum Protein", exact=True)
    protein = cohort.values[:, 1] / cohort.values[cohort.names.index(check), 1]
    expect(minimum).to_have_attribute("placeholder", f"lowest {100 * protein[~cohort.is_check].min():.1f}%")
    type_in(minimum, 100)
    page.get_by_role("button", name="Review the lines").click()
    expect(page.locator("thead tr.check").last).to_contain_text(check)
    below = (protein[~cohort.is_check] < 1).sum()
    expect(page.get_by_role("tab", name=f"Set aside {below}")).to_be_visible()
    assert mine.state.settings.limits == (Limit("Protein", 100, None, "percent", check),)


def test_a_family_is_decided_as_one_step_narrows_the_set_and_is_undone(page, server, mine):
    family, sibs = largest_family(mine.cohort)
    open_on(page, server, "explore", mine)
    choose(page, "Families", family)
    decide_together(page, "Accept", len(sibs), note="stood well")
    assert mine.verdicts() == dict.fromkeys(sibs, "accept")
    assert (len(mine.state.steps), mine.of(sibs[0]).note) == (1, "stood well")

    visit(page, "chosen")
    expect(page.get_by_text("narrowing: 1.0 effective families")).to_be_visible()
    expect(page.locator(".js-plotly-plot").last).to_contain_text(f"{len(sibs)} of {len(sibs)}")
    yields = mine.cohort.values[:, 0]
    means = yields[np.isin(mine.cohort.names, sibs)].mean(), yields[~mine.cohort.is_check].mean()
    cells = page.get_by_role("row", name="Grain yield").get_by_role("cell").all_inner_texts()
    assert [float(cells[at]) for at in (1, 2, 4)] == pytest.approx([*means, yields[0]], abs=0.051)

    page.get_by_role("link", name="Review").click()
    expect(page.locator(".desk .messages")).to_contain_text("narrowing")
    desk = Desk(page).ready()
    page.keyboard.press("u")
    expect(page.locator(".target")).to_contain_text("0 of 6 accepted")
    desk.saved()
    assert mine.verdicts() == {}


def test_the_table_sorts_and_ticked_lines_stand_side_by_side(page, server, mine):
    cohort = mine.cohort
    by_yield = [cohort.names[row] for row in np.argsort(cohort.values[:, 0])]
    open_on(page, server, "explore", mine)
    expect(grid_cell(page, 0, 1)).to_have_text("Check Alba")
    grid = page.locator(".dvn-scroller")
    grid.click(position={"x": 560, "y": 16})
    expect(grid_cell(page, 0, 1)).to_have_text(by_yield[0])
    for row in (0, 1):
        grid.click(position={"x": 16, "y": 52 + 35 * row})
        expect(page.get_by_text(f"Decide {row + 1} picked")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".be-table th")).to_have_count(3)
    assert set(page.locator(".be-table th").all_inner_texts()[1:]) == set(by_yield[:2])


def test_a_lasso_and_a_filter_each_decide_their_lines_in_one_step(page, server, mine):
    cohort = mine.cohort
    names, (yields, protein) = np.array(cohort.names), cohort.values[:, :2].T
    lowest = round(float(np.median(protein)), 1)
    mine.change(limits=(Limit("Protein", minimum=lowest),))
    open_on(page, server, "explore", mine)
    view(page, "Chart")
    chart = page.locator(".js-plotly-plot")
    expect(chart).to_contain_text(f"set aside ({(protein[~cohort.is_check] < lowest).sum()})")
    expect(chart.locator(".shapelayer path")).to_have_count(1)
    expect(chart).to_contain_text("Check Alba")
    box = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + box["height"] * 0.4)
    page.mouse.down()
    for across, down in ((0.999, 0.4), (0.999, 0.001), (0.001, 0.001)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
    page.mouse.up()
    expect(page.get_by_role("button", name="Clear picks")).to_be_enabled()
    caught = int(re.search(r"\d+", page.get_by_role("button", name="picked").inner_text())[0])
    view(page, "Table")
    view(page, "Chart")
    decide_together(page, "Hold", caught, picked=True)
    highest = names[~cohort.is_check][np.argsort(-yields[~cohort.is_check])][:caught]
    assert mine.verdicts() == dict.fromkeys(highest, "hold")
    assert 2 < caught < 48
    page.get_by_role("button", name=f"Undo: held {caught} lines").click()
    expect(page.get_by_text("Undone")).to_be_visible()

    page.get_by_role("button", name="More filters").click()
    page.get_by_role("textbox", name="To Protein", exact=True).fill(str(lowest).replace(".", ","))
    expect(page.get_by_text("Also filtered by Protein")).to_be_visible()
    page.keyboard.press("Escape")
    poor = names[(protein <= lowest) & ~cohort.is_check]
    decide_together(page, "Reject", len(poor))
    assert (mine.verdicts(), len(mine.state.steps)) == (dict.fromkeys(poor, "reject"), 1)


def test_quick_accepts_do_not_overrun_the_cap_per_family(page, server, mine):
    mine.change(family_cap=1)
    cohort = mine.cohort
    families = sorted(set(cohort.families) - {None})
    open_on(page, server, "review", mine)
    desk = Desk(page).ready().settled()
    for _ in families[1:]:
        desk.press("a")
    desk.ready().page.keyboard.press("a")
    expect(desk.card).to_contain_text("Every line has had its turn")
    desk.saved()
    assert sorted(cohort.families[cohort.names.index(name)] for name in mine.verdicts()) == families


def test_a_held_line_is_returned_to(page, server, mine):
    open_on(page, server, "review", mine)
    desk = Desk(page)
    held = desk.press("h")
    desk.tab("Held 1")
    desk.row(held).get_by_title("Accept").click()
    expect(page.get_by_role("tab", name="Held 0")).to_be_visible()
    desk.saved()
    assert mine.verdicts() == {held: "accept"}


def test_the_second_look_is_worked_through_by_keyboard(page, server, mine, ranked, tmp_path):
    best, *good, worst = ranked
    mine.decide("accept", *good[:7], worst)
    mine.decide("reject", best, *good[40:60])
    (tmp_path / "late.csv").write_text(f"line,cohort,Protein\n{good[0]},2023,12\n")
    run.import_files(mine.workspace, [tmp_path / "late.csv"])
    open_on(page, server, "second_look", mine)
    rows = page.locator(".ballot tbody tr")
    expect(rows).to_have_text([re.compile(rf"{good[0]}.*Protein 12.00 \(was ")])
    expect(page.locator(".ballot tr.check")).to_have_count(3)
    page.keyboard.press("x")

    page.get_by_role("tab", name="You might want").click()
    expect(rows.filter(has_text=best)).to_have_class(re.compile("reject"))
    page.get_by_role("tab", name="Out of character").click()
    expect(rows.first).to_contain_text(worst)
    page.get_by_role("tab", name="Weakest").click()
    expect(page.get_by_text("To trim your list")).to_be_visible()
    second = rows.nth(1).locator("b").inner_text()
    for key in ("x", "h", "u", "n"):
        page.keyboard.press(key)
    page.keyboard.type("a parent at least")
    page.keyboard.press("Enter")
    expect(rows.nth(1)).to_contain_text("a parent at least")
    expect(page.get_by_text("6 of 6 accepted")).to_be_visible()
    saved(page)
    assert [mine.of(name).verdict for name in (good[0], worst)] == ["reject", "reject"]
    assert mine.of(second).note == "a parent at least"


def test_a_newcomer_starts_a_segment_from_a_colleagues_history(page, server, workspace):
    veteran = Work(workspace.acting_as("Ana"), "2022")
    veteran.decide("accept", *veteran.cohort.names[3:8])
    veteran.decide("reject", *veteran.cohort.names[8:13])
    veteran.finish()
    page.goto(f"{server.url}/?programme={workspace.programme.name}")
    unfold(page, "More options")
    type_in(page.get_by_label("Name of this selection"), "Organic")
    type_in(page.get_by_role("textbox", name="Breeder"), "Ben")
    choose(page, "Start from a colleague", "Ana")
    page.get_by_role("button", name="Start selecting").click()
    expect(page.locator("h1")).to_have_text("Cohort 2023 · Organic")
    expect(page.locator(".basis")).to_contain_text(f"{64 + 64} decisions in 2 earlier cohorts")
    started = log.load(workspace, log.list_selections(workspace)[-1].id)
    assert (started.selection.breeder, started.settings.learn_from) == ("Ben", "Ana")


def test_a_meeting_settles_two_selections_into_one_list(page, server, workspace, mine, ranked, tmp_path):
    agreed, disputed, first, second = ranked[:4]
    mine.decide("accept", agreed, disputed, first, second)
    ben = Work(workspace.acting_as("Ben"), "2023", "Organic", target=4)
    ben.mark(agreed, "accept")
    ben.mark(disputed, "reject", reason="Disease", note="mildew")
    open_on(page, server, "meeting", mine)
    rows = page.locator(".ballot tbody tr")
    expect(rows).to_have_text([re.compile(f"{disputed}.*Accepted.*Rejected Disease · mildew")])
    page.get_by_role("button", name="Start settling").click()
    expect(page.get_by_text("1 of 6 accepted · 3 to settle")).to_be_visible()
    page.get_by_role("button", name=f"Reject {disputed}").click()
    expect(page.get_by_text("2 to settle")).to_be_visible()
    page.get_by_role("button", name="Settle the rest of “Wanted by some”").click()
    page.get_by_role("radio", name="Accept").click()
    page.get_by_role("button", name="Accept 2 lines").click()
    expect(page.get_by_text("3 of 6 accepted · all settled")).to_be_visible()
    page.get_by_role("button", name="Finish and export").click()
    names = download(page, "Name list", tmp_path / "names.txt").read_text().split()
    assert names == sorted([agreed, first, second])
    assert (len(meeting.meetings(workspace, mine.info.id)), mine.of(disputed).verdict) == (1, "accept")


def test_a_workbook_goes_out_and_comes_back_with_its_conflict_first(page, server, mine, ranked, tmp_path):
    kept, clashing, new = ranked[:3]
    mine.mark(kept, "accept", tags=["keep as parent"])
    open_on(page, server, "finish", mine)
    for label, column in (("Field Book field", "tags"), ("Decision log", "tags")):
        with download(page, label, tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
            assert {row["line"]: row[column] for row in csv.DictReader(file)}[kept] == "keep as parent"
    report = download(page, "Printable report", tmp_path / "report.html")
    path = download(page, "Excel workbook", tmp_path / "list.xlsx")
    mine.mark(clashing, "reject")
    mark_up(path, decision={clashing: "accept", new: "accept"})

    page.get_by_role("button", name="Bring back a marked-up workbook").click()
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator("h3")).to_have_text(["1 conflict", "1 change"])
    expect(page.locator(".be-table").first).to_contain_text(clashing)
    choose(page, "Take the workbook's side", clashing)
    page.get_by_role("button", name="Import 2 changes").click()
    expect(page.get_by_role("button", name="Undo: accepted 2 lines")).to_be_visible()
    assert mine.verdicts() == dict.fromkeys(ranked[:3], "accept")

    page.goto("about:blank")
    page.set_content(report.read_text(encoding="utf-8"))
    expect(page.get_by_role("img", name="Grain yield", exact=True)).to_be_visible()
    expect(page.get_by_role("row", name=kept)).to_contain_text("keep as parent")


def test_finishing_carries_lines_to_the_next_stage_where_their_past_shows(page, server, mine, ranked):
    mine.decide("accept", *ranked[:3], note="good stand")
    open_on(page, server, "finish", mine)
    page.get_by_text("Carry the accepted lines").click()
    page.get_by_role("button", name="Finish and carry 3 lines").click()
    expect(page.get_by_text("Carried 3 lines and 3 checks into cohort 2024 Stage 2")).to_be_visible()
    assert mine.state.finished

    later = Work(mine.workspace, "2024 Stage 2")
    later.mark(ranked[1], "accept")
    open_on(page, server, "review", later)
    for path in ("limits", "chosen", "second_look", "finish", "explore"):
        visit(page, path)
        expect(page.locator(".be-error")).to_have_count(0)
    view(page, "Side by side")
    choose(page, "Lines to compare", ranked[0])
    expect(page.get_by_role("row", name="2023")).to_contain_text("accept, good stand")
