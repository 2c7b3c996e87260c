import openpyxl
import pytest

from recommender.errors import UserError
from storage.formats.marked_up import read_marked_up
from tests.awkward import NAMES, accept_awkward, import_awkward
from tests.databases import on_both, on_sqlite
from tests.work import Work
from tests.workbooks import mark_up
from workflows.exporting import returning
from workflows.exporting.files import EXPORTS
from workflows.importing import run
from workflows.selections import log

pytestmark = on_sqlite


@pytest.fixture
def mine(sheet):
    work = Work(sheet, "2024")
    work.mark("A", "accept", note="tall")
    work.mark("B", "accept")
    work.mark("C", "reject", reason="No seed")
    return work


@pytest.fixture
def export(tmp_path):
    def write(work, kind="workbook"):
        path = tmp_path / f"list{EXPORTS[kind].ending}"
        path.write_bytes(EXPORTS[kind].content(work.workspace, work.selection))
        return path

    return write


def plan(work, path):
    return returning.plan(work.workspace, work.selection, read_marked_up(path))


@on_both
def test_what_was_written_becomes_one_step_to_undo(mine, export):
    path, before = export(mine), mine.verdicts()
    mark_up(path, "Accepted", decision={"B": "Reject"}, reason={"B": "Disease"})
    mark_up(
        path, decision={"C": "yes", "D": "hold"}, note={"A": None, "E": "odd"}, tags={"D": "reserve, parent"}
    )
    assert "Changed 5 lines" in returning.apply(mine.workspace, plan(mine, path))
    assert mine.verdicts() == {"A": "accept", "B": "reject", "C": "accept", "D": "hold"}
    assert (mine.of("B").reason, mine.of("C").reason, mine.of("A").note, mine.of("E").note) == (
        "Disease",
        "",
        "",
        "odd",
    )
    assert mine.of("D").tags == ("reserve", "parent")
    assert plan(mine, path).changes == [], "bringing it back twice"
    log.undo(mine.workspace, mine.selection)
    assert (mine.verdicts(), mine.of("A").note) == (before, "tall")


@pytest.mark.parametrize(("overrule", "stands"), [((), "accept"), (("F",), "reject")])
def test_a_conflict_comes_first_and_an_untouched_cell_undoes_nothing(mine, export, overrule, stands):
    path = export(mine)
    mine.mark("F", "accept")
    mine.mark("A", "reject")
    mine.mark("E", "hold")
    mark_up(path, decision={"D": "accept", "E": "hold", "F": "reject"})
    planned = plan(mine, path)
    assert [(change.line, change.conflict) for change in planned.changes] == [("F", True), ("D", False)]
    returning.apply(mine.workspace, planned, overrule)
    assert mine.verdicts() == {
        "A": "reject",
        "B": "accept",
        "C": "reject",
        "D": "accept",
        "E": "hold",
        "F": stands,
    }


def test_a_destination_is_written_in_its_own_column_or_as_the_decision(mine, export):
    path = export(mine)
    mark_up(path, decision={"B": "reject", "D": "Retest", "E": "accept"}, destination={"A": "parent"})
    returning.apply(mine.workspace, plan(mine, path))
    assert [mine.of(name).destination for name in "ABDE"] == ["parent", None, "retest", "advance"]
    mark_up(path, destination={"F": "parent"})
    with pytest.raises(UserError, match=r"F has a destination.*not accepted"):
        plan(mine, path)


def test_a_decision_made_after_the_preview_stops_the_import(mine, export):
    path = export(mine)
    mark_up(path, decision={"D": "reject"})
    planned = plan(mine, path)
    mine.mark("D", "accept")
    with pytest.raises(UserError, match="has just changed"):
        returning.apply(mine.workspace, planned)
    assert mine.of("D").verdict == "accept"


def test_decisions_train_with_the_values_that_the_workbook_showed(mine, export, upload):
    path = export(mine)
    upload("late.csv", "line,cohort,yield\nD,2024,20\n")
    mark_up(path, decision={"D": "reject"})
    returning.apply(mine.workspace, plan(mine, path))
    assert mine.inputs().problem.candidates.values[3].tolist()[1] == 8


def test_deleted_rows_cleared_cells_checks_and_strangers_change_nothing_and_are_named(mine, export):
    path = export(mine)
    mark_up(path, decision={"C": None, "Std": "accept"})
    book = openpyxl.load_workbook(path)
    book["Accepted"].delete_rows(3)
    book["All decisions"].append(["Stranger", "accept"])
    book.save(path)
    planned = plan(mine, path)
    assert planned.changes == []
    assert [notice.rsplit(": ", 1)[1] for notice in planned.notices] == ["Stranger.", "B.", "C.", "Std."]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("perhaps later", "row 2.*is not a decision"),
        ("x", "could mean accept or reject"),
        ("hold", "Make the two agree"),
    ],
)
def test_an_unclear_decision_is_refused_with_its_place(mine, export, written, said):
    path = export(mine)
    mark_up(path, "Accepted", decision={"A": written})
    mark_up(path, decision={"A": "reject"})
    with pytest.raises(UserError, match=said):
        plan(mine, path)


def test_the_wrong_file_or_place_gets_a_message(mine, export, sheet, tmp_path):
    path = export(mine)
    with pytest.raises(returning.OtherSelection) as other:
        plan(Work(sheet, "2024"), path)
    assert other.value.selection == mine.selection
    with pytest.raises(UserError, match="Bring back a workbook"):
        run.import_files(sheet, [path])
    with pytest.raises(UserError, match='"line" and "decision"'):
        plan(mine, export(mine, "fieldbook"))
    (tmp_path / "cut.xlsx").write_bytes(path.read_bytes()[:900])
    with pytest.raises(UserError, match="damaged"):
        plan(mine, tmp_path / "cut.xlsx")


def test_a_plain_list_is_read_whole_and_never_overrules_unasked(mine, tmp_path):
    (tmp_path / "mine.csv").write_text("Genotype;Decision\na;reject\nB;accept\nd;accept\n")
    changes = plan(mine, tmp_path / "mine.csv").changes
    assert [(each.line, each.conflict) for each in changes] == [("A", True), ("D", False)]


@pytest.mark.parametrize("kind", ["workbook", "all"])
def test_an_untouched_export_changes_nothing_whatever_its_text(empty, tmp_path, export, kind):
    import_awkward(empty, tmp_path)
    mine = accept_awkward(empty)
    notes = [
        "two\nlines",
        " NA ",
        "-",
        "'quoted'",
        "a\tb",
        "12\u00a0% – “thin”",
        "e\u0301\u200b",
        "Ã©",
        "_x000D_",
        "Mean",
    ]
    for number, note in enumerate(notes):
        mine.mark(f"L2023-{number}", "hold", note=note, tags=[f"{note}, too"])
    assert plan(mine, export(mine, kind)).changes == []


def test_awkward_names_find_their_lines(empty, tmp_path, export):
    import_awkward(empty, tmp_path)
    mine = accept_awkward(empty)
    path = export(mine)
    book = openpyxl.load_workbook(path)
    for row in list(book["Accepted"].rows)[1:]:
        row[1].value = "reject"
    book.save(path)
    returning.apply(empty, plan(mine, path))
    assert mine.verdicts() == dict.fromkeys(NAMES, "reject")
