"""Uploading, history from a trial list and the Data page. Each test has a programme to itself."""

import csv
import re

import pytest
import xlsxwriter
from playwright.sync_api import expect

from storage.database import Database
from tests import genotype_files
from tests.browser.navigating import at_rest, choose, type_in, unfold
from tests.browser.server import Server
from tests.programmes import fill
from tests.workflows.importing.reading import cohort, cohort_names, genotyped, history, values
from workflows.catalogue.markers import read_filters
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import inventory, run
from workflows.prediction.records import plot_data


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("upload") / "data.sqlite") as running:
        yield running


@pytest.fixture
def programme(server, request):
    database = Database(server.database)
    yield ensure_programme(database, LocalOwner(), request.node.name[5:40])
    database.close()


@pytest.fixture
def visit(page, server, programme):
    return lambda address: page.goto(f"{server.url}/{address}?programme={programme.programme.name}")


def settled(page):
    at_rest(page)
    return page


def press(page, label):
    settled(page).get_by_role("button", name=label).click()


def give(page, *paths):
    page.locator("input[type=file]").set_input_files(paths)


def see(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


def downloaded(page, label):
    with page.expect_download() as started:
        press(page, label)
    return list(csv.DictReader(started.value.path().read_text(encoding="utf-8-sig").splitlines()))


def test_a_workbook_and_plink_files_are_corrected_and_imported(page, visit, programme, tmp_path):
    names = ["Alba", "Corin", "Dorado Elite", "Ember"]
    with xlsxwriter.Workbook(tmp_path / "PYT 2024.xlsx") as book:
        book.add_worksheet("About").write("A1", "Made for the spring meeting")
        sheet = book.add_worksheet("Lines")
        sheet.write_row("A1", ["Genotype", "Yield", "Score", "Tray"])
        for row, name in enumerate(names, 1):
            sheet.write_row(row, 0, [name, 60.5 + row, 7 - row, row + 0.5])
    panel = genotype_files.random_panel(lines=["ALBA", "Corin", "Dorrado_Elite"], missing=0)
    bed = genotype_files.plink_bed(panel, tmp_path)
    visit("upload")
    assert "selected" in downloaded(page, "Download a template")[0]
    give(page, tmp_path / "PYT 2024.xlsx", *(bed.with_suffix(end) for end in (".bed", ".bim", ".fam")))
    see(page, "2 of 3 sample names are lines")
    choose(page, "Role of column 4", "Leave out")
    see(page, "with 2 traits: Yield, Score.")
    choose(page, "Role of column 3", "Trait: lower is better")
    see(page, "Higher is better for Yield.")
    unfold(page, "Settle 1 name that did not match")
    press(page, "Accept 1 suggestion")
    see(page, "3 of 3 sample names are lines")
    assert cohort_names(programme) == []
    press(page, "Import 2 files")
    see(page, "Imported PYT 2024.xlsx, calls.bed.")
    assert {t.name: t.direction for t in cohort(programme, "PYT 2024").traits} == {"Yield": 1, "Score": -1}
    assert genotyped(programme, "PYT 2024") == names[:3]


def test_a_column_in_doubt_is_asked_about_and_can_be_given_a_role(page, visit, programme, tmp_path):
    (tmp_path / "2024.csv").write_text("line,yield,<b>rust</b>\na,5.5,1\nb,6.5,2\nc,4.5,*heavy*\n")
    visit("upload")
    give(page, tmp_path / "2024.csv")
    expect(page.locator('[class*="st-key-questions-"]')).to_contain_text(
        re.compile(r"<b>rust</b>.*\*heavy\*")
    )
    assert inventory.list_imports(programme) == []
    choose(page, "Role of column 3", "Text to show and filter on")
    see(page, "Kept as text: <b>rust</b>.")
    press(page, "Import 1 file")
    see(page, "Imported 2024.csv.")
    assert values(programme, "2024", "yield") == {"a": 5.5, "b": 6.5, "c": 4.5}


def test_a_trait_is_mapped_and_a_trial_list_gives_history(page, visit, programme, tmp_path):
    (tmp_path / "2023.csv").write_text("line,yield\nA-1,5.5\nA-2,6.5\nA-3,4.5\n")
    (tmp_path / "2024.csv").write_text("line,Ertrag\nB-1,7.5\nB-2,3.5\n")
    (tmp_path / "next.csv").write_text("Plot,Entry name\n1,a 2\n2,Stranger\n3,a 2\n")
    run.import_files(programme, [tmp_path / "2023.csv"])
    visit("upload")
    give(page, tmp_path / "2024.csv")
    choose(page, "Earlier name of trait 1", "Earlier: yield")
    see(page, "Column Ertrag is the trait yield.")
    press(page, "Import 1 file")
    page.get_by_role("link", name="Give earlier cohorts their decisions").click()
    see(page, "Any table with a column of names")
    give(settled(page), tmp_path / "next.csv")
    see(page, "1 name not in 2023: Stranger.")
    press(page, "Save as past decisions")
    see(page, "Cohorts after 2023 now learn from it.")
    assert history(programme, "2023") == {"A-1": False, "A-2": True, "A-3": False}
    assert values(programme, "2024", "yield") == {"B-1": 7.5, "B-2": 3.5}


def test_the_data_page_shows_filters_and_removes(page, visit, programme):
    visit("data")
    see(page, "Nothing has been imported yet.")
    fill(programme)
    visit("data")
    expect(page.get_by_role("row", name="2023 2023 120 3")).to_be_visible()

    def view(name):
        settled(page).get_by_role("tab", name=name).click()

    view("Traits")
    expect(page.locator("path.violin")).to_have_count(3)
    view("Population")
    expect(page.locator(".scatterlayer .point")).to_have_count(96 + 96 + 120 + 3 * 3)
    settled(page).get_by_text("Decision", exact=True).click()
    expect(page.locator(".legendtext", has_text="not reviewed")).to_be_visible()
    view("Markers")
    assert len(downloaded(page, "Download every sample's figures")) == 96 + 96 + 120 + 3
    unfold(page, re.compile("^Filters$"))
    type_in(page.get_by_role("textbox", name="rarer minor allele"), 49)
    press(page, "Apply")
    see(page, "markers pass the filters")
    assert read_filters(programme).min_allele_frequency == 0.49

    view("Cohorts")
    choose(page, "Change a cohort", "2021")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("2021")
    press(page, "Remove this cohort")
    expect(page.get_by_role("dialog")).to_contain_text("The ranking of 2022, 2023 will no longer learn")
    assert cohort_names(programme) == ["2021", "2022", "2023"]
    press(page, "Remove it")
    see(page, "Removed cohort 2021.")
    assert cohort_names(programme) == ["2022", "2023"]


def test_the_columns_of_plots_are_corrected_in_the_preview(page, visit, programme, tmp_path):
    rows = [f"L{n % 6},Hill,{n // 6 + 1},{n % 6 + 1},{50 + n / 7:.2f}" for n in range(24)]
    (tmp_path / "plots.csv").write_text("\n".join(["line,env,Stand,Pass,yield", *rows]))
    visit("upload")
    give(page, tmp_path / "plots.csv")
    see(page, "Traits: Stand, yield.")
    choose(page, "Role of column 3", "Field row")
    see(page, "24 plots with a row and a column.")
    press(page, "Import 1 file")
    see(page, "Imported plots.csv")
    held = plot_data(programme)
    assert (list(held.values), sorted(set(held.layout["row"]))) == (["yield"], [1, 2, 3, 4])


def test_the_sheet_is_shown_as_read_and_its_questions_are_answered_once(page, visit, programme, tmp_path):
    def write(year, title):
        rows = [f"N{year}-{n},{60.5 + n},{(3, 'dead', 5, 7, 2, 4)[n]}" for n in range(6)]
        (tmp_path / f"{year}.csv").write_text("\n".join([*title, "Line,Yield,Rust", *rows, "Guard,50.5,1"]))
        return tmp_path / f"{year}.csv"

    visit("upload")
    give(page, write(2024, ["Spring trial"]))
    expect(page.locator(".be-sheet .be-left-out")).to_contain_text("Spring trial")
    expect(page.locator(".be-sheet .be-data .be-as-line")).to_have_count(6)
    see(page, "Which way is better for this new trait?")
    choose(page, "Direction of Rust", "Higher is better")
    type_in(page.get_by_label("Also leave out rows", exact=True), "99")
    see(page, "has no row 99")
    type_in(page.get_by_label("Also leave out rows", exact=True), "9")
    expect(page.locator(".be-sheet .be-left-out").last).to_contain_text("Guard")
    unfold(page, "Rename a trait, or give its unit")
    type_in(page.get_by_label("Unit of trait 1"), "dt/ha")
    page.get_by_label("Cohort name", exact=True).fill("Spring 2024")
    page.get_by_role("button", name="Import 1 file").dblclick()
    see(page, "Imported 2024.csv.")
    first = cohort(programme, "Spring 2024")
    assert (len(first.names), [(t.direction, t.unit) for t in first.traits]) == (6, [(1, "dt/ha"), (1, None)])

    give(settled(page), write(2025, []))
    see(page, "Read with the answers given for 2024.csv")
    expect(page.get_by_role("combobox", name="Answer 1")).to_be_hidden()
    expect(page.get_by_text("Which way is better")).to_be_hidden()
    see(page, "2025: 6 lines")
    press(page, "Forget the earlier answers")
    see(page, "2025: 7 lines")
    choose(page, "Goes into", "Spring 2024")
    see(page, "7 lines added to Spring 2024")
    choose(page, "Goes into", "Find it from the lines")
    see(page, "so its lines are a new one, 2025")
