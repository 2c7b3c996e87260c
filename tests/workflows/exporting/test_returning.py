import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from recommender.errors import UserError
from storage.backups import BackupReason
from storage.backups.restoring import restore
from storage.formats.marked_up import read_marked_up
from tests.awkward import NAMES, accept_awkward, import_awkward
from tests.databases import on_both, on_sqlite
from tests.work import Work
from tests.workbooks import mark_up
from workflows.exporting import returning, stamps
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


def bring(work, path):
    planned = plan(work, path)
    assert planned.conflicts == []
    returning.apply(work.workspace, planned)
    return [change.line for change in planned.changes]


@pytest.mark.parametrize("name", ["list.xlsx", "list, again.xlsx"])
def test_cells_that_are_changed_back_or_changed_again_come_back_too(mine, export, name):
    path, before = export(mine), [mine.of(line) for line in "ACD"]
    mark_up(path, "Accepted", decision={"A": "reject"}, note={"A": "short"})
    mark_up(path, decision={"C": "accept", "D": "parent", "E": "accept"})
    assert bring(mine, path) == list("ACDE")
    assert bring(mine, path) == []
    path = path.replace(path.with_name(name))
    mark_up(path, "Accepted", decision={"A": "accept"}, note={"A": "tall"})
    mark_up(path, decision={"C": "reject", "D": "not reviewed", "E": "hold"})
    assert sorted(bring(mine, path)) == list("ACDE")
    assert [replace(mine.of(line), event=None) for line in "ACD"] == [
        replace(each, event=None) for each in before
    ]
    assert (mine.of("E").verdict, bring(mine, path)) == ("hold", [])


def test_a_change_in_the_app_after_a_return_is_not_undone_unasked(mine, export):
    path = export(mine)
    mark_up(path, decision={"D": "accept"})
    bring(mine, path)
    mine.mark("D", "reject")
    assert plan(mine, path).changes == []
    mark_up(path, decision={"D": None})
    assert [change.line for change in plan(mine, path).conflicts] == ["D"]


@pytest.mark.parametrize("name", ["list.xlsx", "Ben.xlsx"])
def test_a_second_copy_does_not_take_back_what_the_first_brought(mine, export, tmp_path, name):
    first = export(mine)
    (tmp_path / "Ben").mkdir()
    second = Path(shutil.copy(first, tmp_path / "Ben" / name))
    mark_up(first, decision={"A": "reject", "B": "hold", "D": "accept"})
    mark_up(second, decision={"E": "accept"})
    bring(mine, first)
    planned = plan(mine, second)
    assert "another copy" in planned.notices[0]
    returning.apply(mine.workspace, planned)
    assert mine.verdicts() == {"A": "reject", "B": "hold", "C": "reject", "D": "accept", "E": "accept"}
    assert plan(mine, second).changes == []


def as_first_released(path):
    """Such a workbook's code has only three parts."""
    book = openpyxl.load_workbook(path)
    cell = list(book["Settings"].rows)[-1][1]
    cell.value = cell.value.rsplit("-", 2)[0]
    book.save(path)


@pytest.mark.parametrize("age", [as_first_released, Path.exists])
@pytest.mark.parametrize("later_steps", [1, 5])
def test_after_a_restore_only_the_cells_that_were_changed_count(mine, export, age, later_steps):
    backup = mine.workspace.database.back_up(BackupReason.DELETION)
    mine.mark("D", "accept", note="lost")
    mine.mark("E", "accept")
    path = export(mine)
    age(path)
    restore(mine.workspace.database.url, backup.path)
    for _ in range(later_steps):
        mine.decide("reject", "D", "A")
    planned = plan(mine, path)
    assert planned.changes == []
    assert "A, D, E" in planned.notices[0].replace(" and", ",")
    mark_up(path, decision={"D": "hold", "F": "accept"})
    assert [(each.line, each.conflict) for each in plan(mine, path).changes] == [("D", True), ("F", False)]


@pytest.mark.parametrize("age", [as_first_released, Path.exists])
def test_a_workbook_and_plot_ids_follow_their_programme_to_another_database(mine, export, age, moved):
    path, field = export(mine), export(mine, "fieldbook").read_text()
    age(path)
    mine.mark("B", "hold")
    mine.mark("B", "accept")
    mine.mark("C", "hold")
    mine.follow(moved(mine.workspace))
    assert export(mine, "fieldbook").read_text() == field
    mark_up(path, decision={"A": "reject"})
    assert bring(mine, path) == ["A"]
    assert mine.of("A").event.data_version == mine.cohort.versions[-1]


def test_a_note_too_long_for_a_cell_says_so_and_stays_whole(upload, empty, export):
    note = "long " * 7999 + "end"
    upload("lines.csv", f"line,cohort,selected,note\nA,2024,yes,{note}\nB,2024,,\nC,2024,,\n")
    mine = Work(empty, "2024")
    mine.selection = log.list_selections(empty)[0]
    log.reopen(empty, mine.selection)
    path = export(mine)
    assert any(
        "cut to fit" in str(cell) for row in openpyxl.load_workbook(path)["Accepted"].values for cell in row
    )
    mark_up(path, decision={"A": "hold"})
    assert (bring(mine, path), mine.of("A").note) == (["A"], note)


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
    with pytest.raises(stamps.OtherSelection) as other:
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
