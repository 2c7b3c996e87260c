import pytest

from tests.workbooks import mark_up


@pytest.fixture
def lines(command):
    """The ranked lines of 2023, of which the first two are accepted and the third is held."""
    names = [row["line"] for row in command("rank", "2023")]
    command("start", "2023", "--target", 1)
    for name, verdict in zip(names, ("accept", "accept", "hold"), strict=False):
        command("decide", "2023", name, verdict)
    return names


def test_export_writes_the_kind_of_file_that_is_named(command, lines, tmp_path):
    for name, options, start in (
        ("list.xlsx", (), b"PK"),
        ("list.html", (), b"<!doctype html>"),
        ("list.csv", ("--format", "fieldbook"), b"plot_id,"),
        ("list.txt", ("--format", "names"), min(lines[:2]).encode()),
    ):
        command("export", "2023", "-o", tmp_path / name, *options)
        assert (tmp_path / name).read_bytes().startswith(start)
    steps = command("export", "2023", "--format", "log")
    assert [row["line"] for row in steps] == ["", *lines[:3]]
    assert "ends in .xlsx" in command("export", "2023", "--format", "workbook")
    assert "ends in .txt" in command("export", "2023", "--format", "names", "-o", tmp_path / "list.xlsx")


def test_bring_back_stores_nothing_until_conflicts_have_an_answer(command, lines, tmp_path, capsysbinary):
    path = tmp_path / "list.xlsx"
    command("export", "2023", "-o", path)
    command("decide", "2023", lines[3], "reject")
    mark_up(path, decision={lines[3]: "accept", lines[4]: "accept"})
    changes = command("bring-back", "2023", path, "--dry-run")
    assert [(row["line"], row["conflict"]) for row in changes] == [(lines[3], "1"), (lines[4], "0")]
    assert "Nothing was stored" in command("bring-back", "2023", path)
    capsysbinary.readouterr()
    assert len(command("export", "2023")) == 2
    command("bring-back", "2023", path, "--conflicts", "workbook")
    assert {row["line"] for row in command("export", "2023")} == {*lines[:2], *lines[3:5]}
    assert "cannot be read" in command("bring-back", "2023", tmp_path / "none.xlsx")


def test_second_look_meeting_and_advance(command, lines):
    why = {(row["line"], row["why"]) for row in command("second-look", "2023")}
    assert {(lines[0], "Weakest"), (lines[2], "On hold")} <= why
    assert "two or more selections" in command("meeting", "2023")
    for name, verdict in zip(lines, ("accept", "reject"), strict=False):
        command("decide", "2023", name, verdict, "--breeder", "Ben")
    compared = command("meeting", "2023", "--settle")
    assert [(row["line"], row["group"]) for row in compared] == [
        (lines[1], "Disagree"),
        (lines[2], "Wanted by some"),
        (lines[0], "All accept"),
    ]
    command("decide", "2023", lines[2], "accept", "--selection", "Meeting")
    assert {row["line"] for row in command("export", "2023")} == {lines[0], lines[2]}
    command("advance", "2023", "--stage", "AYT")
    assert {row["line"] for row in command("rank", "2024 AYT")} == {lines[0], lines[2]}


def test_one_breeder_in_any_case_corrects_the_imported_decisions_and_keeps_the_rest(command):
    first, second, *rest = (row["line"] for row in command("export", "2022"))
    assert "no open selection" in command("keep-imported", "2022")
    command("decide", "2022", first, "reject", "--breeder", "Ana")
    command("decide", "2022", second, "hold", "--breeder", "ana ")
    command("keep-imported", "2022", "--breeder", "ANA")
    assert [row["breeder"] for row in command("selections", "2022")] == ["", "Ana"]
    assert [row["line"] for row in command("export", "2022")] == rest


def test_reopened_imported_decisions_are_corrected_in_place_and_outlast_an_undo(command):
    first, *rest = (row["line"] for row in command("export", "2022"))
    command("reopen", "2022")
    assert "nothing to undo" in command("undo", "2022")
    command("decide", "2022", first, "reject")
    command("finish", "2022")
    assert [(row["breeder"], row["finished"]) for row in command("selections", "2022")] == [("", "1")]
    assert [row["line"] for row in command("export", "2022")] == rest
