"""Where a file without a cohort goes, what its names mean, and the answers that come back for the next."""

import pytest

from recommender.errors import UserError
from storage.formats.contents import Hints
from storage.formats.directions import leaves_no_doubt
from tests.databases import on_both, on_sqlite
from tests.work import Work
from tests.workflows.importing.reading import cohort, cohort_names, genotyped, history, marker_file, values
from workflows.catalogue.cohorts import find_entry
from workflows.catalogue.pedigree import load_pedigree
from workflows.importing.inventory import list_imports
from workflows.importing.removal import remove_import
from workflows.prediction.records import plot_data

pytestmark = on_sqlite


def sheet_of(numbers, level, heading="Yield"):
    return f"Line,{heading}\n" + "".join(f"W-{n},{level + n / 4}\n" for n in numbers)


def numbered(cross, level, heading="Cross"):
    return f"Entry,{heading},Yield\n" + "".join(
        f"{n},{cross},{level + n / 4}\n" for n in (101, 102, 105, 109)
    )


@pytest.fixture
def pyt(empty, upload):
    upload("PYT 2026.csv", sheet_of(range(10), 70))
    return empty


@pytest.mark.parametrize("name", ["GEBV run 2027-01-04.csv", "values 4.1.2027.csv", "again.csv"])
def test_new_values_for_the_same_lines_update_their_cohort(pyt, upload, name):
    upload(name, sheet_of(range(10), 80))
    assert (cohort_names(pyt), values(pyt, "PYT 2026", "Yield")["W-0"]) == (["PYT 2026"], 80)


def test_some_lines_of_a_cohort_that_waits_raise_a_question(pyt, upload):
    with pytest.raises(UserError, match=r'(?s)likely\): --cohort "PYT 2026".*--cohort late'):
        upload("late.csv", sheet_of(range(3), 80))
    assert values(pyt, "PYT 2026", "Yield")["W-0"] == 70


def test_some_lines_update_a_cohort_under_way_and_its_kept_lines_are_the_next_stage(pyt, upload):
    mine = Work(pyt, "PYT 2026")
    mine.decide("accept", "W-0", "W-1", "W-2")
    upload("late.csv", sheet_of(range(3), 80))
    mine.finish()
    upload("advanced.csv", sheet_of(range(3), 90))
    assert [values(pyt, name, "Yield")["W-0"] for name in cohort_names(pyt)] == [80, 90]


def test_a_cohort_cannot_be_given_to_rows_that_all_name_theirs(empty, upload):
    with pytest.raises(UserError, match="names its cohort"):
        upload("lines.csv", "line,cohort,Yield\nA,2024,1\nB,2024,2\n", cohort="Other")


@on_both
def test_a_table_of_words_annotates_known_lines_in_all_their_cohorts(pyt, upload):
    upload("genes.csv", "Line,Lr34\nW-1,present\nW-2,absent\n")
    upload("AYT 2027.csv", sheet_of([1, 5], 80))
    assert cohort_names(pyt) == ["PYT 2026", "AYT 2027"]
    assert cohort(pyt, "PYT 2026").attributes[1:3] == [{"Lr34": "present"}, {"Lr34": "absent"}]
    assert cohort(pyt, "AYT 2027").attributes == [{"Lr34": "present"}, {}]
    remove_import(pyt, list_imports(pyt)[1].id, confirmed=True)
    assert not any(each for name in cohort_names(pyt) for each in cohort(pyt, name).attributes)


@on_both
@pytest.mark.parametrize(
    ("heading", "crosses"), [("Cross", ("Alba/Corin", "Dora/Emil")), ("Family", ("F1", "F7"))]
)
def test_entry_numbers_with_other_parents_are_other_lines(empty, upload, heading, crosses):
    for year, cross in zip((2024, 2025), crosses, strict=True):
        upload(f"entries {year}.csv", numbered(cross, year, heading))
    earlier, later = cohort(empty, "entries 2024"), cohort(empty, "entries 2025")
    assert (set(earlier.families), set(later.families)) == ({crosses[0]}, {crosses[1]})
    assert (later.names[0], find_entry(later, "101")) == ("101 (2025)", later.entry_ids[0])
    assert not upload("entries 2024.csv", numbered(crosses[0], 2024, heading)).stored

    upload("lab 2025.csv", marker_file("101", "102"))
    assert (genotyped(empty, "entries 2024"), genotyped(empty, "entries 2025")) == ([], later.names[:2])
    upload("next.csv", "Line\n102\n109\n", follows="entries 2024")
    assert [line for line, kept in history(empty, "entries 2024").items() if kept] == ["102", "109"]
    rows = (f"101,Hill,{year},{rep},{rep + 0.5}\n" for year in (2024, 2025) for rep in (1, 2))
    upload("plots.csv", "line,location,year,rep,Yield\n" + "".join(rows))
    assert plot_data(empty).layout["line_id"].unique().tolist() == [earlier.line_ids[0], later.line_ids[0]]


def test_other_parents_without_a_year_raise_a_question(empty, upload):
    upload("first.csv", numbered("Alba/Corin", 70))
    with pytest.raises(UserError, match=r"(?s)--reused new.*--reused same"):
        upload("second.csv", numbered("Dora/Emil", 80))
    upload("second.csv", numbered("Dora/Emil", 80), hints=Hints(reused="same"))
    assert (cohort_names(empty), load_pedigree(empty).parents["101"]) == (["first"], ("Dora", "Emil"))


@on_both
def test_answers_return_for_the_same_headers_until_they_are_forgotten(empty, upload):
    def trial(year, **options):
        rows = [f"N{year}-{n},{60.5 + n},{n * n % 5}\n" for n in range(year - 2020)]
        upload(f"{year}.csv", "Line,Yield,Tray\n" + "".join(rows) + "Guard,50.5,1\n", **options)
        data = cohort(empty, str(year))
        return [trait.name for trait in data.traits], "Guard" in data.names

    assert trial(2024, hints=Hints(roles={"Tray": "text"}, leave_out=["6"])) == (["Yield"], False)
    assert trial(2025) == (["Yield"], False)
    assert trial(2026, hints=Hints(roles={"Tray": "trait"})) == (["Yield", "Tray"], False)
    remove_import(empty, list_imports(empty)[-1].id, confirmed=True)
    assert trial(2027) == (["Yield"], False)
    assert trial(2028, afresh=True)[1] is trial(2029)[1] is True


def test_only_a_name_that_can_run_one_way_leaves_no_doubt():
    names = ["Grain yield", "FHB severity", "Rust", "Quality score", "Height", "Yield loss", "Xq", "GEBV"]
    assert list(filter(leaves_no_doubt, names)) == ["Grain yield", "FHB severity", "Yield loss"]


def test_entries_with_one_parent_in_common_raise_a_question(empty, upload):
    def entries(male):
        return "Entry,Cross,Yield\n" + "".join(f"E{n},Alba/{male}{n},{70.5 + n}\n" for n in range(4))

    upload("2024.csv", entries("Corin"))
    with pytest.raises(UserError, match=r"likely\): --reused new"):
        upload("2025.csv", entries("Dora"))
    upload("2025.csv", entries("Corin").replace("Corin1", "Korin1"))
    assert cohort(empty, "2025").names == cohort(empty, "2024").names


def test_the_same_run_of_entry_numbers_in_another_year_raises_a_question(empty, upload):
    def entries(numbers):
        return "Entry,Yield\n" + "".join(f"{n},{n / 2 + 0.1}\n" for n in numbers)

    upload("2024.csv", entries(range(101, 113)))
    upload("kept 2025.csv", entries([101, 104, 105, 109, 112]))
    with pytest.raises(UserError, match="from another year"):
        upload("new 2025.csv", entries(range(101, 113)))
    upload("new 2025.csv", entries(range(101, 113)), hints=Hints(reused="new"))
    assert [cohort(empty, name).names[0] for name in ("kept 2025", "new 2025")] == ["101", "101 (2025)"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("NIR 2027.csv", sheet_of(range(10), 11, "Protein")), ("more.csv", sheet_of(range(13), 80))],
)
def test_a_file_that_may_update_a_cohort_does_not_start_one_unasked(pyt, upload, name, content):
    with pytest.raises(UserError, match=r'likely\): --cohort "PYT 2026"'):
        upload(name, content)


def test_a_line_that_was_left_out_once_is_read_in_the_next_file(empty, upload):
    upload("2024.csv", sheet_of(range(6), 70), hints=Hints(leave_out=["3"]))
    upload("2025.csv", sheet_of(range(4), 80))
    assert ["W-1" in cohort(empty, year).names for year in ("2024", "2025")] == [False, True]


def test_a_parent_that_is_left_out_takes_no_offspring_along(empty, upload):
    rows = "".join(f"W-{n},Alba,{70.5 + n}\n" for n in range(4))
    upload("2024.csv", f"Line,Mother,Yield\n{rows}Alba,,71\n", hints=Hints(leave_out=["Alba"]))
    upload("2025.csv", "Line,Mother,Yield\n" + rows.replace("W", "X"))
    assert [len(cohort(empty, year).names) for year in ("2024", "2025")] == [4, 4]


def test_remembered_header_rows_never_take_in_a_line(empty, upload):
    counted = sheet_of(range(4), 70).replace("Yield\n", "Yield\nplots,71\n")
    upload("2024.csv", counted, hints=Hints(header_rows=(1, 2)))
    upload("2025.csv", counted.replace("W-", "X-"))
    upload("2026.csv", sheet_of(range(10, 14), 70))
    assert [len(cohort(empty, year).names) for year in ("2024", "2025", "2026")] == [4, 4, 4]
