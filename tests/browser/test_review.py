"""The desk loses nothing, doubles nothing, and decides no line that was not on screen."""

import re

import pytest
from playwright.sync_api import expect

from storage.database import Database
from storage.queries.selections import Decision
from tests.browser.desk import Desk, cut_off
from tests.browser.navigating import at_rest, choose, follow_menu, type_in
from tests.browser.server import Server
from tests.programmes import fill
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.selections import log
from workflows.selections.settings import Settings
from workflows.shortlist import exploring


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    filled = ensure_programme(Database(tmp_path_factory.mktemp("review") / "review.sqlite"), LocalOwner())
    fill(filled)
    return filled


@pytest.fixture(scope="module")
def server(workspace):
    with Server(workspace.database.name) as running:
        yield running


@pytest.fixture
def selection(workspace):
    return log.start(workspace, find_cohort(workspace, "2023"), Settings(target=12))


@pytest.fixture
def desk(page, server, selection):
    return Desk(page).open(server, selection)


@pytest.fixture
def stored(workspace, selection):
    """The steps in force, as (line, verdict)."""
    cohort = load_cohort(workspace, selection.cohort_id)
    return lambda: [
        (cohort.names[cohort.row_of[mark.entry_id]], mark.verdict)
        for step in log.load(workspace, selection.id).steps
        for mark in step.event.marks
    ]


def test_thirty_quick_presses_each_decide_the_line_on_screen(desk, page, stored):
    desk.witness()
    for key in "axxhx" * 6:
        page.wait_for_timeout(60)
        desk.ready()
        page.keyboard.press(key)
    desk.saved()
    assert stored() == desk.witnessed()
    assert len(dict(stored())) == 30
    expect(
        page.get_by_text(re.compile("round|retrain|model", re.IGNORECASE)).filter(visible=True)
    ).to_have_count(0)


def test_presses_faster_than_the_screen_decide_no_unseen_line(desk, page, stored):
    first = desk.line()
    page.evaluate("for (let n = 0; n < 5; n++) dispatchEvent(new KeyboardEvent('keydown', {key: 'a'}))")
    desk.saved()
    assert stored() == [(first, "accept")]


def test_a_held_key_a_shortcut_and_typing_decide_nothing_more(desk, page, stored):
    first = desk.line()
    for _ in range(10):
        page.keyboard.down("a")
        desk.ready()
    page.keyboard.up("a")
    page.keyboard.press("Control+x")
    page.get_by_label("Find a line or family").press_sequentially("axhu")
    desk.saved()
    assert stored() == [(first, "accept")]


def test_a_double_click_decides_one_line(desk, browser, stored):
    if browser.browser_type.name == "firefox":
        pytest.skip("the driver sends Firefox two single clicks")
    first = desk.line()
    desk.card.get_by_role("button", name="Accept", exact=True).dblclick(delay=80)
    row = desk.settled().names()[2]
    desk.row(row).get_by_title("Reject").dblclick(delay=80)
    desk.saved()
    assert stored() == [(first, "accept"), (row, "reject")]


def test_a_new_ranking_swaps_no_card_and_moves_no_row_under_the_pointer(desk, page):
    card, rows = desk.line(), desk.settled().names()
    for name in rows[:4]:
        desk.row(name).get_by_title("Reject").click()
    assert (desk.settled().line(), desk.names()[: len(rows)]) == (card, rows)
    desk.card.hover()
    expect(desk.row(rows[0])).to_have_count(0)


def test_a_reload_keeps_what_was_unsent_and_shows_the_same_screen(page, server, selection, stored):
    cut = cut_off(page)
    desk = Desk(page).open(server, selection)
    cut.append(True)
    decided = [(desk.press("a"), "accept"), (desk.press("x"), "reject")]
    in_view = desk.line()
    expect(page.locator(".saved")).to_contain_text("2 not saved yet")
    assert stored() == []
    cut.clear()
    page.reload()
    rows = desk.ready().settled().names()
    assert (stored(), desk.line()) == (decided, in_view)
    page.reload()
    assert (desk.line(), desk.settled().names()) == (in_view, rows)


def test_a_tab_in_the_background_goes_on_after_the_server_has_restarted(desk, page, server, stored):
    desk.settled()
    page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    page.reload()
    desk.ready()
    at_rest(page)
    server.kill()
    name = desk.press("a")
    server.start()
    desk.saved()
    assert stored() == [(name, "accept")]


def test_a_closed_tab_leaves_its_decisions_to_the_next_whatever_page_that_opens(
    context, server, selection, stored
):
    first = context.new_page()
    cut = cut_off(first)
    desk = Desk(first).open(server, selection)
    cut.append(True)
    name = desk.press("a")
    first.close()
    assert stored() == []
    second = context.new_page()
    second.goto(f"{server.url}/finish?selection={selection.id}")
    expect(second.get_by_role("cell", name=name)).to_be_visible()
    assert stored() == [(name, "accept")]


def test_with_two_tabs_the_later_decision_stands_and_the_other_is_told(
    desk, context, server, selection, stored
):
    other = Desk(context.new_page()).open(server, selection)
    name = desk.press("a")
    expect(other.page.locator(".toast")).to_have_text(f"In another tab you accepted {name}.")
    assert other.press("x") == name
    expect(desk.page.locator(".toast")).to_have_text(f"In another tab you rejected {name}.")
    expect(desk.page.locator(".target")).to_contain_text("0 of 12 accepted")
    assert stored() == [(name, "accept"), (name, "reject")]


def test_any_line_is_found_decided_changed_and_undone(desk, page, stored):
    desk.find("SIM23-0077")
    desk.press("h")
    desk.tab("Held")
    desk.row("SIM23-0077").get_by_title("Accept").click()
    expect(page.locator(".target")).to_contain_text("1 of 12 accepted")
    page.keyboard.press("u")
    expect(desk.name).to_have_text("SIM23-0077")
    expect(desk.card.locator(".chip.hold")).to_be_visible()
    desk.saved()
    assert stored() == [("SIM23-0077", "hold")]


def test_retrain_now_ends_the_round(desk, page, workspace, selection):
    log.change_settings(workspace, selection, round_size=10)
    expect(page.locator(".round")).to_contain_text("Round 1")
    desk.press("x")
    page.get_by_role("button", name="Retrain now").click()
    expect(page.locator(".round")).to_contain_text("Round 2")
    expect(desk.settled().card).to_contain_text("1 decision in this selection")


def test_a_reason_a_note_and_a_tag_are_given_by_keyboard(desk, page, workspace, selection):
    desk.press("x")
    page.keyboard.press("l")
    page.keyboard.type("cracked axil")
    page.keyboard.press("Tab")
    page.keyboard.type("No s")
    for key in ("Tab", "Space", "Enter"):
        page.keyboard.press(key)
    desk.saved()
    (standing,) = log.load(workspace, selection.id).standings.values()
    assert (standing.verdict, standing.reason, standing.note, standing.tags) == (
        "reject",
        "No seed",
        "cracked axil",
        ("reserve",),
    )
    assert standing.answer is None


def test_checks_stay_in_view_and_traits_can_be_shown_against_one(desk, page):
    expect(page.locator("thead tr.check")).to_have_count(3)
    page.get_by_role("button", name="Settings").click()
    choose(page, "Show traits against a check", "Check Alba")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("thead tr.check").first).to_contain_text("100")
    expect(desk.card.locator(".value").first).to_contain_text("%")
    expect(desk.card.locator(".legend")).to_contain_text("Bars start at Check Alba")


def test_dozens_of_checks_leave_room_for_the_candidates(page, server, workspace):
    other = ensure_programme(workspace.database, LocalOwner(), "Many checks")
    fill(other)
    cohort = load_cohort(other, find_cohort(other, "2023").id)
    exploring.change_checks(other, cohort, range(45))
    desk = Desk(page).open(server, log.start(other, find_cohort(other, "2023"), Settings(target=12)))
    expect(page.locator("thead tr.check").last).to_have_text("39 more checks under Explore")
    expect(desk.rows.nth(3)).to_be_in_viewport()


def test_limits_count_as_they_are_typed_and_a_line_set_aside_can_be_rescued(desk, page, workspace, selection):
    cohort = load_cohort(workspace, selection.cohort_id)
    yields = cohort.values[~cohort.is_check, 0]
    lowest = round(float(yields.mean()))
    below = int((yields < lowest).sum())
    follow_menu(page, "Limits")
    expect(page.locator("h1")).to_have_text("Limits")
    at_rest(page)
    for label, value in (("Minimum", lowest), ("Weight", 1)):
        type_in(page.get_by_role("textbox", name=label).first, value)
        expect(page.get_by_text(f"set aside {below} of 120 undecided lines")).to_be_visible()
    page.get_by_role("button", name="Review the lines").click()
    expect(desk.card).to_contain_text("Your index")
    desk.tab(f"Set aside {below}")
    expect(desk.rows.first).to_contain_text(f"Grain yield under {lowest}")
    desk.rows.first.locator("td.name button").click()
    desk.card.get_by_role("button", name="Rescue").click()
    expect(page.get_by_role("tab", name=f"Set aside {below - 1}")).to_be_visible()


def test_a_family_cap_and_a_filter_set_lines_aside(desk, page):
    name = desk.press("a")
    follow_menu(page, "Limits")
    expect(page.locator("h1")).to_have_text("Limits")
    at_rest(page)
    type_in(page.get_by_role("spinbutton", name="Set the rest of a family aside"), 1)
    choose(page, "Values to keep", "Premium", exact=False)
    expect(page.locator(".be-text", has_text=re.compile(r"^\d+ lines?$"))).to_have_count(2)
    page.get_by_role("button", name="Review the lines").click()
    expect(desk.card).to_contain_text("Market class: Premium")
    desk.tab("Set aside")
    expect(desk.rows.filter(has_text="Market class not Premium").first).to_be_visible()
    desk.rows.filter(has_text="family already has 1 accepted").first.locator("td.name button").click()
    expect(desk.card.locator(".sibs")).to_contain_text("1 accepted")
    expect(desk.card.locator(".family")).to_contain_text("×")
    assert desk.line() != name


@pytest.mark.parametrize(("width", "height"), [(1366, 700), (1024, 768), (768, 1024)])
def test_the_buttons_and_the_progress_are_in_view_on_laptop_and_tablet(desk, page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for part in (".saved", ".target", ".card .verdicts", ".desk tbody tr:first-child .actions"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_a_phone_shows_traits_reasons_and_buttons_together(desk, page, stored):
    page.set_viewport_size({"width": 390, "height": 740})
    desk.settled()
    for part in (".saved", ".card h2.name", ".card .traits", ".card .why", ".card .verdicts"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(desk.card.locator(".value").nth(4)).to_be_in_viewport(ratio=0.99)
    name = desk.line()
    desk.card.get_by_role("button", name="Hold").click()
    desk.saved()
    assert stored() == [(name, "hold")]


def test_each_destination_has_a_key(desk, workspace, selection):
    names = [desk.press(key) for key in "atp"]
    desk.tab("Accepted 3")
    expect(desk.row(names[1])).to_contain_text("Test again")
    desk.find(names[2])
    expect(desk.card.locator(".chip.accept")).to_have_text("Accepted: parent only")
    desk.press("a")
    desk.saved()
    steps = log.load(workspace, selection.id).steps
    assert [step.event.marks[0].destination for step in steps] == ["advance", "retest", "parent", "advance"]


def test_back_goes_to_the_page_before(desk, page):
    for title in ("Limits", "Explore"):
        follow_menu(page, title)
        expect(page.locator("h1")).to_have_text(title)
        expect(page).to_have_url(re.compile("selection="))
    for title in ("Limits", "Cohort 2023"):
        page.evaluate("history.back()")
        expect(page.locator("h1")).to_contain_text(title)


def test_the_desk_loads_under_a_base_path(page, serve, workspace, selection, stored):
    server = serve(workspace.database.name, base="/wheat")
    desk = Desk(page).open(server, selection)
    name = desk.press("a")
    desk.saved()
    assert stored() == [(name, "accept")]


def test_one_more_key_names_the_trait_at_fault_also_while_offline(page, server, workspace, selection):
    def reasons():
        return [each.reason for each in log.load(workspace, selection.id).standings.values() if each.verdict]

    cut = cut_off(page)
    desk, strip = Desk(page).open(server, selection), page.get_by_role("group", name="Trait at fault")
    desk.press("a")
    page.keyboard.press("2")
    cut.append(True)
    rejected, following = desk.press("x"), desk.line()
    expect(strip).to_contain_text(f"Why not {rejected}?")
    page.keyboard.press("2")
    expect(strip.get_by_role("button", pressed=True)).to_have_text(re.compile("Protein"))
    cut.clear()
    desk.saved()
    assert reasons() == ["", "Protein"]
    page.keyboard.press("u")
    expect(strip.get_by_role("button", pressed=True)).to_have_count(0)
    assert (desk.saved().line(), reasons()) == (following, ["", ""])


def test_a_limit_that_the_decisions_show_is_set_in_one_click(desk, page, workspace, selection):
    cohort = load_cohort(workspace, selection.cohort_id)
    rows = [row for row in cohort.values[:, 1].argsort().tolist() if not cohort.is_check[row]]
    marks = [Decision(int(cohort.entry_ids[row]), "accept") for row in rows[:20]]
    marks += [Decision(int(cohort.entry_ids[row]), "reject", cohort.traits[1].name) for row in rows[-40:-10]]
    log.mark(workspace, selection, marks)
    expect(page.locator(".offer")).to_contain_text("You have rejected all")
    page.get_by_role("button", name="Set aside").click()
    expect(page.get_by_role("tab", name="Set aside")).to_be_visible()
    expect(page.locator(".offer")).to_be_hidden()
    assert [limit.trait for limit in log.load(workspace, selection.id).settings.limits] == ["Protein"]
    log.change_settings(workspace, selection, limits=())
    page.get_by_role("button", name="No, thanks").click()
    expect(page.get_by_role("tab", name="Set aside")).to_be_hidden()
    desk.press("h")
    desk.saved()
    assert log.load(workspace, selection.id).settings.declined_limits == ("Protein",)
