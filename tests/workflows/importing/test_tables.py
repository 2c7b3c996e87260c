import numpy as np
import pytest

from recommender.errors import UserError
from storage.queries.selections import Decision
from tests.estimates import write_estimates
from tests.workflows.importing.reading import cohort, cohort_names, history, values
from workflows.catalogue.cohorts import find_entry, list_cohorts
from workflows.catalogue.traits import list_traits
from workflows.importing import inventory, run, writing
from workflows.importing.corrections import edit_traits
from workflows.importing.job import Options, importing
from workflows.importing.lines.template import template
from workflows.importing.reading import known_lines, read_drafts
from workflows.importing.report import Report
from workflows.selections import log

TWO_YEARS = """line,cohort,family,check,selected,yield,market
A,2020,F1,,1,5,feed
B,2020,F1,,0,4,bread
Std,2020,,yes,1,4.5,
C,2021,F2,,,6,feed
D,2021,F2,,,3,feed
E,2021,F3,,,2,feed
Std,2021,,yes,,4.4,
"""


def test_decided_cohorts_become_history_and_the_last_one_waits(empty, upload):
    report = upload("lines.csv", TWO_YEARS)
    assert history(empty, "2020") == {"A": True, "B": False}
    assert [each.cohort_id for each in log.list_selections(empty)] == [cohort(empty, "2020").info.id]
    waiting = cohort(empty, "2021")
    assert waiting.is_check.tolist() == [False, False, False, True]
    assert waiting.families == ["F2", "F2", "F3", None]
    assert waiting.attributes[0] == {"market": "feed"}
    assert "2020: 2 lines and 1 check, 1 accepted, 1 rejected." in report.read


def test_the_template_imports(empty, upload):
    upload("template.csv", template().decode("utf-8-sig"))
    assert history(empty, "2024") == {"Example 1": True, "Example 2": False}
    assert [trait.direction for trait in cohort(empty, "2025").traits] == [1, 1, -1]


def test_importing_again_changes_nothing_even_under_another_name(empty, upload):
    upload("lines.csv", TWO_YEARS)
    revision = empty.revision()
    assert not upload("copy.txt", TWO_YEARS.replace(",", "\t")).stored
    assert empty.revision() == revision
    assert len(inventory.list_imports(empty)) == 1


def test_a_preview_says_what_storing_will_and_keeps_nothing(empty, tmp_path):
    (tmp_path / "lines.csv").write_text(TWO_YEARS)
    drafts = read_drafts(empty, [tmp_path / "lines.csv"])
    previewed = run.preview(empty, drafts)
    assert (list_cohorts(empty), inventory.list_imports(empty), known_lines(empty)) == ([], [], set())
    assert run.store(empty, drafts) == previewed


def test_a_file_that_fails_while_being_stored_takes_the_others_with_it(empty, upload, tmp_path):
    upload("first.csv", "line,cohort,yield\nA,2019,1\nB,2019,2\n")
    upload("alias.csv", "line,cohort,yield\nAlpha,2019,3\n", names={"Alpha": "A"})
    (tmp_path / "good.csv").write_text(TWO_YEARS)
    (tmp_path / "bad.csv").write_text("line,cohort,yield\nA,2022,1\nAlpha,2022,2\n")
    with pytest.raises(UserError, match="A and Alpha are one line"):
        run.import_files(empty, [tmp_path / "good.csv", tmp_path / "bad.csv"])
    assert cohort_names(empty) == ["2019"]


def test_updated_values_keep_decisions_and_show_what_changed(empty, upload):
    upload("lines.csv", TWO_YEARS)
    before = cohort(empty, "2021")
    selection = log.start(empty, before.info)
    log.mark(empty, selection, [Decision(find_entry(before, "C"), "accept")])
    report = upload("new gebvs.csv", "line,yield,protein\nc,1,12\nD,3,13\nE,,14\n")
    assert values(empty, "2021", "yield") == {"C": 1, "D": 3, "E": 2, "Std": 4.4}
    assert report.changed == [
        "yield in 2021: 1 value changed, most for C (6 to 1).",
        "protein in 2021: 3 values added.",
    ]
    assert inventory.value_changes(empty, inventory.list_imports(empty)[-1].id) == [
        ("2021", "C", "yield", 6, 1)
    ]
    standing = log.load(empty, selection.id).of(find_entry(before, "C"))
    assert standing.verdict == "accept"
    assert cohort(empty, "2021").values_at(standing.event.data_version)[0, 0] == 6


def test_corrected_decisions_amend_the_one_imported_selection(empty, upload):
    upload("lines.csv", TWO_YEARS)
    report = upload("fix.csv", "line,cohort,selected\nA,2020,1\nB,2020,1\n")
    assert report.changed == ["1 imported decision in 2020."]
    assert history(empty, "2020") == {"A": True, "B": True}
    assert len(log.list_selections(empty)) == 1


def test_a_partly_decided_latest_cohort_goes_on_in_an_open_selection(empty, upload):
    upload("2024.csv", "line,selected,yield\nA,1,5\nB,0,4\nC,,3\nD,,2\n")
    (own,) = [each for each in log.list_selections(empty) if each.finished_at is None]
    assert own.breeder == empty.user
    assert log.load(empty, own.id).counts == {"accept": 1, "reject": 1}


def test_cohorts_stand_by_year_else_in_import_order(empty, upload):
    upload("candidates.csv", "line,yield\nN1,1\nN2,2\n")
    upload("old.csv", "line,cohort,yield\nA,PYT 2019,1\nB,PYT 2017,2\n")
    upload("cycles.csv", "line,cohort,yield\nC,C10,1\nD,C2,2\n")
    assert cohort_names(empty) == ["PYT 2017", "PYT 2019", "candidates", "C2", "C10"]


def test_a_file_without_a_cohort_joins_one_only_when_it_clearly_updates_it(empty, upload):
    upload("lines.csv", "line,yield\n" + "".join(f"L{n},{n}\n" for n in range(10)))
    assert upload("quality.csv", "line,protein\nL1,12\nL2,13\n").cohorts == ["lines"]
    with pytest.raises(UserError, match="--cohort advanced"):
        upload("advanced.csv", "line,yield\nL1,7\nL2,8\n")
    assert upload("advanced 2030.csv", "line,yield\nL1,7\nL2,8\n").cohorts == ["advanced 2030"]
    assert upload("lines.csv", "line,yield\nM1,7\nM2,8\n").cohorts == ["lines (2)"]
    assert values(empty, "lines", "yield")["L1"] == 1


def test_stages_of_one_year_are_separate_cohorts(empty, upload):
    upload("lines.csv", "line,cohort,stage,yield\nA,2020,PYT,1\nB,2020,AYT,2\nC,2020,pyt,3\n")
    assert [(each.name, each.stage, each.candidates) for each in list_cohorts(empty)] == [
        ("2020 PYT", "PYT", 2),
        ("2020 AYT", "AYT", 1),
    ]


def test_a_check_stays_one_in_new_cohorts_unless_it_was_decided_on(empty, upload):
    upload("lines.csv", TWO_YEARS)
    upload("more.csv", "line,cohort,selected,yield\nStd,2010,1,5\nZ,2010,0,4\nStd,2022,,5\nY,2022,,4\n")
    assert history(empty, "2010") == {"Std": True, "Z": False}
    assert cohort(empty, "2022").is_check.tolist() == [True, False]


def test_a_mapped_trait_is_remembered(empty, upload):
    upload("2020.csv", "line,Grain yield\nA,5\nB,4\n")
    upload("2021.csv", "line,GY\nC,6\nD,7\n", traits={"GY": "Grain yield"}, directions={"GY": -1})
    upload("2022.csv", "line,GY\nE,8\nF,9\n")
    upload("2023.csv", "line,grain_yield\nG,1\nH,2\n")
    ((trait, cohorts),) = list_traits(empty).items()
    assert (trait.name, trait.direction, cohorts) == ("Grain yield", -1, ["2020", "2021", "2022", "2023"])


def test_traits_can_be_joined_later_unless_a_cohort_has_both(empty, upload):
    upload("2020.csv", "line,yield,protein\nA,5,1\nB,4,2\n")
    upload("2021.csv", "line,Ertrag\nC,6\nD,7\n")
    edit_traits(empty, joins={"Ertrag": "yield"})
    upload("2022.csv", "line,Ertrag\nE,8\nF,9\n")
    assert values(empty, "2021", "yield") | values(empty, "2022", "yield") == {"C": 6, "D": 7, "E": 8, "F": 9}
    with pytest.raises(UserError, match="values of both"):
        edit_traits(empty, joins={"protein": "yield"})


def test_a_line_keeps_its_first_spelling_unless_kept_apart(empty, upload):
    upload("2020.csv", "line,yield\nAB-1,5\nAB-2,4\n")
    report = upload("2021.csv", "line,yield\nab 1,6\nab 2,7\n", names={"ab 2": "ab 2"})
    assert report.spellings == {"ab 1": "AB-1"}
    assert cohort(empty, "2021").names == ["AB-1", "ab 2"]


def test_a_pedigree_gives_families_to_lines_that_have_none(empty, upload):
    upload("pedigree.csv", "id,parent1,parent2\nA,P,Q\nB,P,Q\nP,NA,NA\n")
    assert cohort_names(empty) == []
    upload("2020.csv", "line,family,yield\nA,,5\nB,Named,4\n")
    data = cohort(empty, "2020")
    assert (data.families, data.parents) == (["P × Q", "Named"], [("P", "Q")] * 2)


def test_predictions_and_carried_lines_are_recorded_as_imports(empty, upload):
    upload("lines.csv", TWO_YEARS)
    data = cohort(empty, "2021")
    first, *_, check = data.line_ids.tolist()
    assert write_estimates(empty, "2021", "oil", {"C": 0.5}).stored
    assert not write_estimates(empty, "2021", "oil", {"C": 0.5}).stored
    assert np.array_equal(cohort(empty, "2021").accuracies[:2, 1], [0.7, np.nan], equal_nan=True)
    report = Report("Carried on", "lines")
    with empty.change_data() as connection, importing(empty, connection, report, Options(stage="AYT")) as job:
        writing.add_lines(job, "AYT 2022", [first], checks=[check])
    carried = cohort(empty, "AYT 2022")
    assert (carried.names, carried.is_check.tolist(), carried.info.year) == (
        ["C", "Std"],
        [False, True],
        2022,
    )
    assert [each.file_name for each in inventory.list_imports(empty)] == ["lines.csv", "GBLUP", "Carried on"]
