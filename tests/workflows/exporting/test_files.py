import csv
import io
from html.parser import HTMLParser

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from recommender.errors import UserError
from recommender.simulation import Design, simulate
from storage.formats.out.tables import Table, csv_bytes
from storage.formats.out.workbook import Worksheet, workbook_bytes
from tests.awkward import ALL, CHECK, NAMES, accept_awkward, import_awkward
from tests.databases import on_sqlite
from tests.work import Work
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.exporting.files import EXPORTS
from workflows.importing import run
from workflows.importing.demo import simulated_drafts
from workflows.selections import log
from workflows.selections.settings import Limit

TEXTS = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("=+-@\t\n\"',<>&_ "), min_size=1
)


def content(mine, kind):
    return EXPORTS[kind].content(mine.workspace, mine.selection)


def rows(mine, kind):
    return list(csv.DictReader(io.StringIO(content(mine, kind).decode("utf-8-sig"), newline="")))


class Page(HTMLParser):
    """The tags of an HTML file, and its pieces of text by the tag that they stand in."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), {}
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        if text.strip():
            self.texts.setdefault(self.tags[-1], []).append(text)


@pytest.fixture
def mine(sheet):
    work = Work(sheet, "2024", target=2, limits=(Limit("yield", minimum=8),), weights={"rust": -1})
    work.mark("B", "accept", note="short straw", tags=["reserve", "keep as parent"])
    work.mark("A", "accept")
    work.mark("C", "reject", reason="No seed")
    work.mark("D", "hold")
    work.mark("E", "accept")
    log.undo(sheet, work.selection)
    return work


@pytest.fixture
def awkward(empty, tmp_path):
    import_awkward(empty, tmp_path)
    return accept_awkward(empty.acting_as(ALL), limits=(Limit("=1+1", minimum=1),))


def test_the_lists_hold_each_lines_decision_values_tags_and_why_it_was_set_aside(mine):
    assert [
        (row["line"], row["yield"], row["class"], row["note"], row["tags"]) for row in rows(mine, "accepted")
    ] == [
        ("A", "12.0", "red", "", ""),
        ("B", "11.0", "red", "short straw", "reserve; keep as parent"),
    ]
    everything = rows(mine, "all")
    assert [(row["line"], row["decision"], row["reason"], row["set_aside_by"]) for row in everything[2:]] == [
        ("D", "hold", "", ""),
        ("C", "reject", "No seed", ""),
        ("E", "not reviewed", "", ""),
        ("F", "not reviewed", "", "yield under 8"),
        ("Std", "check", "", ""),
    ]
    assert max(everything, key=lambda row: float(row["own_index"]))["line"] == "E", "it has the least rust"
    assert content(mine, "names") == b"A\nB\n"


def test_the_log_has_every_step_in_order_with_the_undone_one(mine):
    mine.change(family_cap=3)
    steps = rows(mine, "log")
    assert [(row["action"], row["line"], row["status"]) for row in steps] == [
        ("settings", "", ""),
        ("accept", "B", ""),
        ("accept", "A", ""),
        ("reject", "C", ""),
        ("hold", "D", ""),
        ("accept", "E", "undone"),
        ("undo", "", ""),
        ("settings", "", ""),
    ]
    assert [row["note"] for row in steps[-2:]] == ["of step 6", "family_cap: 3"]


def test_a_field_book_identifier_is_unique_and_stays_with_its_line(mine, sheet):
    first = {row["line"]: row["plot_id"] for row in rows(mine, "fieldbook")}
    assert sorted(first) == ["A", "B", "Std"]
    mine.mark("A", "reject")
    assert [(row["plot"], row["plot_id"], row["is_check"]) for row in rows(mine, "fieldbook")] == [
        (str(plot), first[line], str(int(line == "Std")))
        for plot, line in enumerate((line for line in first if line != "A"), start=1)
    ]
    assert rows(Work(sheet, "2024"), "fieldbook")[0]["plot_id"] not in first.values()


@on_sqlite
def test_the_report_has_the_means_and_charts_and_needs_no_other_file(mine):
    page = Page(content(mine, "report"))
    assert page.texts["td"][:5] == ["yield", "11.5", "9.4", "+2.1", "10"]
    assert page.tags.count("svg") >= 4
    assert not {"script", "link", "img"} & set(page.tags)
    assert not {"src", "href"} & page.attributes


@on_sqlite
def test_every_export_works_before_anything_is_decided_and_without_traits(upload, empty):
    upload("names.csv", "line,cohort,selected\nA,2024,1\nB,2024,0\n")
    mine = Work(empty, "2024")
    assert [kind for kind in EXPORTS if not content(mine, kind)] == ["names"]
    mine.mark("A", "accept")
    assert "A" in Page(content(mine, "report")).texts["td"]


@on_sqlite
def test_simulated_data_says_so_in_every_file(database):
    simulated = ensure_programme(database, LocalOwner(), "Demo", simulated=True)
    run.store_any(simulated, simulated_drafts(simulate(Design(sizes=(40,), markers=100, first_year=2024))))
    mine = Work(simulated, "2024")
    mine.mark(mine.cohort.names[-1], "accept")
    for kind in ("accepted", "all", "log", "fieldbook"):
        assert {row["data"] for row in rows(mine, kind)} == {"simulated"}
    assert b"Simulated data" in content(mine, "report")
    assert all("simulated" in each.file_name(simulated, mine.selection) for each in EXPORTS.values())


def test_awkward_names_are_text_in_the_workbook(awkward):
    book = openpyxl.load_workbook(io.BytesIO(content(awkward, "workbook")))
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "d"}
    for title in ("Accepted", "All decisions", "Log"):
        header, *body = book[title].values
        lines = {row["line"]: row for row in (dict(zip(header, cells, strict=True)) for cells in body)}
        for name in NAMES:
            assert [lines[name][column] for column in ("reason", "note", "tags")] == [name] * 3
        assert title == "Log" or set(NAMES) <= set(header)
    assert dict(book["Settings"].values)["Selection"] == ALL


@on_sqlite
def test_awkward_names_are_text_in_the_report(awkward):
    page = Page(content(awkward, "report"))
    assert all(set(NAMES) <= set(page.texts[tag]) for tag in ("td", "th", "span", "text"))
    assert CHECK in page.texts["title"]
    assert "x" not in page.texts["b"]


@on_sqlite
def test_awkward_names_never_run_from_a_spreadsheets_csv_and_are_verbatim_for_programs(awkward):
    for kind in ("accepted", "all", "log"):
        table = rows(awkward, kind)
        assert {"'=1+1", *NAMES[1:]} <= {row["line"] for row in table} & {row["note"] for row in table}
        assert not [cell for row in table for cell in (*row, *row.values()) if cell.startswith("=")]
    assert content(awkward, "names").decode().splitlines() == sorted(NAMES)
    assert sorted(row["line"] for row in rows(awkward, "fieldbook")) == sorted([CHECK, *NAMES])


@given(TEXTS)
@example("<r>x</r>")
@example("{=1+1}")
@example("_x0041_")
@example("mailto:x")
def test_any_text_comes_back_from_a_workbook_as_it_went_in(text):
    written = workbook_bytes({"Lines": Worksheet(Table([text, "n"], [[text, 1.5]]))})
    read = CalamineWorkbook.from_filelike(io.BytesIO(written))
    assert read.get_sheet_by_index(0, load_merged_cells=False).to_python() == [[text, "n"], [text, 1.5]]


@given(TEXTS)
def test_no_text_in_a_spreadsheets_csv_starts_as_a_formula_does(text):
    written = csv_bytes(["a", "b"], [[text, -1.5]]).decode("utf-8-sig")
    cell, number = list(csv.reader(io.StringIO(written, newline="")))[1]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert number == "-1.5"


@pytest.mark.parametrize("table", [Table(["a"], [[None]] * 1_048_576), Table(["a"] * 16_385, [])])
def test_a_table_that_excel_would_cut_is_refused(table):
    with pytest.raises(UserError, match=r'"Log" is larger than Excel allows.*CSV'):
        workbook_bytes({"Log": Worksheet(table)})
