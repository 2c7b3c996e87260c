"""Every setting is set, saved, reopened and cleared; typed without Enter; and confirmed by a double click."""

from dataclasses import replace
from itertools import count

import pytest
from playwright.sync_api import expect

from recommender.simulation import Design
from storage.database import Database
from tests.browser.finishing import grid_cell, open_on, view
from tests.browser.navigating import at_rest, choose, follow_menu, type_in, unfold, visit
from tests.browser.server import Server
from tests.programmes import fill
from tests.work import Work
from workflows.catalogue.markers import genotyped_lines, screen_markers
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.selections import log
from workflows.selections.settings import CHECKS_MEAN, Limit, Settings

LINES = "line,cohort,family,is_check,oil,yield,class,remarks\n" + "".join(
    f"L{n:02},2024,F{n % 3},0,{38 + n / 2},{70.5 + n},{'red' if n % 2 else 'white'},{'frost' * (n < 4)}\n"
    for n in range(12)
)
CHECKS = "Alba,2024,,1,40,70,red,\nBora,2024,,1,42,80,red,\n"
_numbers = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("forms") / "forms.sqlite") as running:
        yield running


@pytest.fixture
def page(kept_page):
    return kept_page


@pytest.fixture
def mine(server, tmp_path):
    workspace = ensure_programme(Database(server.database), LocalOwner(), f"Rape {next(_numbers)}")
    (tmp_path / "lines.csv").write_text(LINES + CHECKS)
    run.import_files(workspace, [tmp_path / "lines.csv"])
    yield Work(workspace, "2024", target=4)
    workspace.database.close()


def field(place, label):
    return place.get_by_label(label, exact=True)


def button(place, name):
    return place.get_by_role("button", name=name)


def empty(place, label):
    """A list of one choice or of several."""
    box = place.locator(".stSelectbox, .stMultiSelect").filter(
        has=place.page.get_by_role("combobox", name=label)
    )
    at_rest(place.page, box.get_by_role("button", name="Clear").click)


def test_limits_weights_filters_and_the_cap_are_saved_as_typed_and_cleared(page, server, mine):
    open_on(page, server, "limits", mine)
    main, cap = page.get_by_test_id("stMain"), page.get_by_role("spinbutton", name="Set the rest of a family")
    type_in(field(page, "Minimum yield"), "100")
    choose(page, "Limit on yield measured as", "% of the checks' mean")
    choose(page, "Values to keep of class", "red")
    type_in(cap, 2)
    # Neither Enter nor a pause: straight on to the next field, and then off the page.
    field(page, "Weight of oil").fill("-1,5")
    field(page, "Minimum oil").fill("40,5")
    follow_menu(page, "Explore", delay=80)
    expect(page.locator("h1")).to_have_text("Explore")
    limits = Limit("yield", 100, None, "percent", CHECKS_MEAN), Limit("oil", 40.5)
    saved = Settings(4, limits=limits, weights={"oil": -1.5}, filters={"class": ["red"]}, family_cap=2)
    assert mine.state.settings == saved

    visit(page, "limits")
    expect(field(page, "Minimum oil")).to_have_value("40.5")
    expect(page.get_by_text("set aside 8 of 12 undecided lines")).to_be_visible()
    for typed, why in (("low", "Maximum of oil: “low” is not a number"), ("40", "oil is above its maximum")):
        field(page, "Maximum oil").fill(typed)
        button(page, "Review the lines").click()
        expect(page.locator(".be-error")).to_contain_text(why)
        assert mine.state.settings == saved

    for label in ("Maximum oil", "Minimum oil", "Minimum yield", "Weight of oil"):
        type_in(field(page, label), "")
    empty(main, "Values to keep of class")
    cap.fill("")
    button(page, "Review the lines").dblclick()
    expect(page.locator("h1")).to_contain_text("Cohort 2024")
    assert mine.state.settings == Settings(4)


def test_the_settings_dialog_saves_forgets_what_was_dismissed_and_clears(page, server, mine):
    colleague = Work(mine.workspace.acting_as("Ana"), "2024")
    colleague.mark("L01", "accept")
    colleague.finish()
    open_on(page, server, "explore", mine)
    dialog = page.get_by_role("dialog")

    def reopen():
        expect(dialog).to_have_count(0)
        at_rest(page)
        at_rest(page, button(page, "Settings").click)

    reopen()
    choose(dialog, "Show first", "oil")
    choose(dialog, "Hide", "yield")
    choose(dialog, "Show traits against", "The checks' mean")
    choose(dialog, "Start from a colleague", "Ana")
    type_in(field(dialog, "Lines to keep"), 0)
    button(dialog, "Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("target must be at least 1")
    field(dialog, "Lines to keep").fill("5")
    button(dialog, "Save").dblclick()
    expect(page.get_by_text("Traits are shown against the checks' mean")).to_be_visible()
    shown = {"trait_order": ("oil",), "hidden_traits": ("yield",), "against_check": CHECKS_MEAN}
    assert mine.state.settings == Settings(5, learn_from="Ana", **shown)
    assert len(mine.state.events) == 2

    reopen()
    type_in(field(dialog, "Lines to keep"), 9)
    button(dialog, "Close").click()
    reopen()
    expect(field(dialog, "Lines to keep")).to_have_value("5")
    for label in ("Show first", "Hide", "Show traits against", "Start from a colleague"):
        empty(dialog, label)
    button(dialog, "Save").click()
    expect(dialog).to_have_count(0)
    assert mine.state.settings == Settings(5)


def test_the_model_is_chosen_under_methods_and_the_round_can_be_cleared(page, server, mine):
    before = mine.state.settings
    open_on(page, server, "methods", mine)
    choose(page, "Model", "Random forest")
    field(page, "Decisions per round").fill("7")
    at_rest(page, button(page, "Save").click)
    assert mine.state.settings == replace(before, model="forest", round_size=7)
    field(page, "Decisions per round").fill("")
    at_rest(page, button(page, "Save").click)
    assert mine.state.settings == replace(before, model="forest")


def test_filters_go_by_what_is_shown_and_are_cleared(page, server, mine):
    mine.change(against_check="Bora")
    open_on(page, server, "explore", mine)
    page.get_by_role("textbox", name="Search").fill("frost")
    expect(button(page, "Decide all 4 shown")).to_be_visible()
    button(page, "More filters").click()
    field(page, "From yield").fill("90,5")
    expect(page.get_by_text("Also filtered by yield, % of Bora from 90,5")).to_be_visible()
    expect(button(page, "Decide all 2 shown")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Clear filters").click()
    expect(button(page, "Decide all 12 shown")).to_be_visible()


def test_picks_last_from_view_to_view_and_never_turn_into_all(page, server, mine):
    open_on(page, server, "explore", mine)
    expect(grid_cell(page, 0, 1)).to_have_text("Alba")
    for picked in (1, 2):
        page.locator(".dvn-scroller").click(position={"x": 16, "y": 52 + 35 * (picked + 1)})
        expect(button(page, f"Decide {picked} picked")).to_be_enabled()
    for title in ("Chart", "Side by side", "Table", "Chart"):
        view(page, title)
    expect(button(page, "Decide 2 picked")).to_be_enabled()
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for across, down in ((40, 2), (40, 30), (2, 30)):
        page.mouse.move(box["x"] + across, box["y"] + down, steps=3)
    page.mouse.up()
    expect(button(page, "Decide 0 picked")).to_be_disabled()


def test_deciding_together_changes_exactly_the_lines_listed(page, server, mine):
    mine.change(limits=(Limit("oil", 39),))
    mine.decide("accept", "L10", "L11")
    open_on(page, server, "explore", mine)
    dialog = page.get_by_role("dialog")
    mine.mark("L00", note="thin")
    expect(page.get_by_text("Changed meanwhile by you")).to_be_visible()
    log.undo(mine.workspace, mine.selection)
    at_rest(page, button(page, "Show the changes").click)
    expect(page.get_by_text("Changed meanwhile")).to_have_count(0)
    button(page, "Decide all 12 shown").click()
    dialog.get_by_role("radio", name="Accept").click()
    expect(dialog.get_by_text("Also accept the 2 lines that your limits set aside")).to_be_visible()
    at_rest(page)
    mine.mark("L09", "reject")
    button(dialog, "Accept 8 lines").click()
    expect(dialog.get_by_text("have just been decided")).to_be_visible()
    assert len(mine.verdicts()) == 3

    type_in(field(dialog, "Or a new tag"), "early")
    field(dialog, "Add a note").fill("even stand")
    button(dialog, "Accept 7 lines").dblclick()
    expect(page.get_by_text("Accepted 7 lines, as one step")).to_be_visible()
    said = {
        name: (mine.of(name).note, mine.of(name).tags) for name in mine.cohort.names if mine.of(name).note
    }
    assert said == {f"L0{n}": ("even stand", ("early",)) for n in range(2, 9)}
    assert (len(mine.verdicts()), len(mine.state.steps)) == (10, 3)


def test_a_marker_filter_takes_a_decimal_comma_and_is_cleared(page, server):
    workspace = ensure_programme(Database(server.database), LocalOwner(), "Genotyped")
    fill(workspace, Design(sizes=(24,), markers=40))
    page.goto(f"{server.url}/data?programme=Genotyped")
    page.get_by_role("tab", name="Markers").click()
    unfold(page, "Filters")
    for typed, share in (("2,5", 0.025), ("", 0)):
        field(page, "Drop markers with a rarer minor allele (%)").fill(typed)
        at_rest(page, button(page, "Apply").click)
        expect(field(page, "Drop markers with a rarer minor allele (%)")).to_have_value(f"{100 * share:g}")
        assert screen_markers(workspace, genotyped_lines(workspace)).filters.min_allele_frequency == share
    workspace.database.close()
