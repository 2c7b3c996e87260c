"""Traits, bases, cohorts and pedigrees keep their identity from file to file."""

import numpy as np
import pytest

from recommender.errors import UserError
from storage.formats.contents import Hints
from storage.formats.trait_headings import parse_heading
from storage.queries.traits import Basis
from tests.estimates import write_estimates
from tests.work import Work
from tests.workflows.importing.reading import cohort, cohort_names, values
from workflows.catalogue.pedigree import load_pedigree
from workflows.catalogue.traits import list_traits
from workflows.catalogue.trials import trial_data
from workflows.evaluation.learnt import learnt
from workflows.exporting.tables import lines_table
from workflows.importing.corrections import edit_cohort, edit_traits, show_columns
from workflows.importing.inventory import list_imports
from workflows.importing.removal import remove_import
from workflows.ranking.ranking import rank
from workflows.selections import limits
from workflows.selections.settings import Limit
from workflows.trials.choosing import find_trait


def sheet_of(year, heading, names="ABCDEF", more=""):
    """The breeder keeps the three with the lowest values."""
    rows = (
        f"{name}{year},{year},{40 + at},{int(at < 3)}{more and ',PYT'}\n" for at, name in enumerate(names)
    )
    return f"line,cohort,{heading},selected{more}\n" + "".join(rows)


def remove(workspace, file):
    (found,) = (each.id for each in list_imports(workspace) if each.file_name == file)
    return remove_import(workspace, found, confirmed=True)


@pytest.mark.parametrize(
    ("heading", "parts"),
    [
        ("Yield (t/ha)", ("Yield", "t/ha", "", None)),
        ("GEBV_protein [%]", ("protein", "%", "gebv", None)),
        ("Rust (1-9) BLUP", ("Rust", "1-9", "blup", None)),
        ("Grain yield - kg/ha|CO_321:0001218", ("Grain yield", "kg/ha", "", "CO_321:0001218")),
        ("Yield (Hill)", ("Yield (Hill)", None, "", None)),
        ("GEBV", ("GEBV", None, "", None)),
    ],
)
def test_a_heading_is_taken_apart(heading, parts):
    assert parse_heading(heading) == parts


def test_a_trait_is_one_in_sheets_plots_and_predictions(empty, upload):
    upload("2023.csv", sheet_of(2023, "Oil GEBV"), directions={"Oil GEBV": -1})
    upload("plots.csv", "line,env,rep,oil (%)\nA2023,Hill,1,40\nA2023,Hill,2,41\n")
    write_estimates(empty, "2023", "oil (%)", {"A2023": 0.5})
    (trait,) = list_traits(empty)
    assert (trait.name, trait.unit, trait.direction) == ("oil (%)", "%", -1)
    assert {(each.trait_id, each.direction) for each in cohort(empty, "2023").columns} == {(trait.id, -1)}


def test_other_units_are_other_traits(empty, upload):
    upload("2023.csv", sheet_of(2023, "Oil (%)"))
    upload("2024.csv", sheet_of(2024, "Oil (kg/ha)"))
    assert [trait.unit for trait in list_traits(empty)] == ["%", "kg/ha"]


@pytest.mark.parametrize("earlier", ["oil", "Oil GEBV", "OIL (%)"])
def test_history_teaches_across_bases(empty, upload, earlier):
    for year in (2021, 2022, 2023):
        upload(f"{year}.csv", sheet_of(year, earlier))
    upload("2024.csv", "line,cohort,class\nP,2024,x\nQ,2024,x\nR,2024,x\nS,2024,x\n")
    write_estimates(empty, "2024", "oil", {"P": 0.4, "Q": -0.9, "R": 1.1, "S": -0.2})
    index = {line: chance for line, _, chance in Work(empty, "2024").ranked()}
    # R, the highest, keeps the small chance that the breeder has changed their mind.
    assert index["Q"] > 0.5 > index["S"] > max(index["P"], index["R"])
    assert max(index["P"], index["R"]) < 0.05


def test_decisions_on_other_traits_are_not_said_to_have_taught_these(empty, upload):
    upload("2023.csv", sheet_of(2023, "Oil"))
    upload("2024.csv", "line,cohort,Starch\nP,2024,1\nQ,2024,2\n")
    mine = Work(empty, "2024")
    assert rank(empty, mine.state).basis.startswith("No decisions on these traits yet")
    assert (learnt(empty, mine.info).untaught, learnt(empty, mine.info).by_effect) == (["Starch"], [])
    edit_traits(empty, joins={"Starch": "Oil"})
    assert rank(empty, mine.state).basis == "Learnt from 6 decisions in 1 earlier cohort."
    assert learnt(empty, mine.info).untaught == []


def test_bases_never_overwrite_or_mix(empty, upload):
    upload("own.csv", "line,cohort,oil GEBV\nA,2024,4000\nB,2024,4100\nC,2024,3900\n")
    write_estimates(empty, "2024", "oil", {"A": 1, "B": -1, "C": 0})
    write_estimates(empty, "2024", "oil", {"A": 2, "B": -2})
    write_estimates(empty, "2024", "oil", {"A": 5, "B": 6}, target="Hill")
    assert values(empty, "2024", "oil GEBV") == {"A": 4000, "B": 4100, "C": 3900}
    mine = Work(empty, "2024", limits=(Limit("oil GEBV", minimum=3950),))

    show_columns(empty, mine.info.id, ["oil GEBV (predicted)"])
    assert np.array_equal(mine.cohort.values, [[2], [-2], [np.nan]], equal_nan=True)
    assert limits.set_aside(mine.cohort, mine.state).tolist() == [False, False, True]
    header, rows = lines_table(empty, mine.cohort, mine.state, everything=True)
    exported = dict(zip(header, rows[0], strict=True))
    assert [exported[name] for name in ("oil GEBV", "oil GEBV (predicted)", "oil GEBV at Hill")] == [
        4000,
        2,
        5,
    ]
    with pytest.raises(UserError, match="one trait"):
        show_columns(empty, mine.info.id, ["oil GEBV", "oil GEBV at Hill"])


def test_decisions_go_on_teaching_after_a_switch_of_basis(empty, upload):
    upload("own.csv", "line,cohort,oil\nA,2024,1\nB,2024,2\nC,2024,3\n")
    mine = Work(empty, "2024")
    mine.decide("reject", "A", "C")
    write_estimates(empty, "2024", "oil", {"A": 9, "B": 5, "C": 1}, Basis.GENETIC_VALUE)
    show_columns(empty, mine.info.id, ["oil genetic value"])
    first, second, third = mine.inputs().problem.candidates.scores[:, 0]
    assert first < second == 0 < third


def test_a_removed_file_takes_its_direction_stage_match_and_mapping_along(empty, upload):
    upload("first.csv", "line,cohort,Protein,Height\nC-29,2024,12,80\nC-30,2024,13,90\n")
    told = {"directions": {"Protein": -1}, "names": {"C-92": "C-29"}, "traits": {"Hoehe": "Height"}}
    upload("wrong.csv", "line,cohort,Protein,Hoehe\nC-92,2024,11,70\n", stage="AYT", **told)
    upload("later.csv", "line,cohort,Hoehe\nC-92,2024,75\n")
    assert values(empty, "2024", "Height") == {"C-29": 75, "C-30": 90}
    remove(empty, "wrong.csv")
    data = cohort(empty, "2024")
    assert (data.info.stage, data.traits[0].direction, data.names) == (None, 1, ["C-29", "C-30", "C-92"])
    assert (values(empty, "2024", "Height")["C-29"], values(empty, "2024", "Hoehe")["C-92"]) == (80, 75)


def test_decisions_limits_and_corrections_follow_a_respelling(empty, upload):
    upload("first.csv", "line,cohort,Oil\nAB-1,2024,1\nAB-2,2024,2\n")
    mine = Work(empty, "2024", limits=(Limit("Oil", minimum=3.5),))
    mine.mark("AB-2", "accept")
    edit_traits(empty, directions={"Oil": -1}, units={"Oil": "%"})
    upload("second.csv", "line,cohort,oil\nab 1,2024,3\nab 2,2024,4\n")
    remove(empty, "first.csv")
    assert mine.verdicts() == {"ab 2": "accept"}
    assert [(each.name, each.direction, each.unit) for each in mine.cohort.traits] == [("oil", -1, "%")]
    assert limits.set_aside(mine.cohort, mine.state).tolist() == [True, False]


def test_a_corrected_cohort_is_found_again_by_its_file(empty, upload):
    text = sheet_of(2025, "Oil", more=",stage")
    upload("years.csv", text)
    edit_cohort(empty, cohort(empty, "2025").info.id, name="Spring", year=2026, stage="F5")
    assert not upload("years.csv", text).stored
    upload("years.csv", text.replace(",40,", ",39,"))
    assert (cohort_names(empty), values(empty, "Spring", "Oil")["A2025"]) == (["Spring"], 39)
    assert (cohort(empty, "Spring").info.year, cohort(empty, "Spring").info.stage) == (2026, "F5")
    upload("other.csv", sheet_of(2025, "Oil", "UVWXYZ"))
    assert cohort_names(empty) == ["2025", "Spring"]


@pytest.mark.parametrize(("then", "now"), [("PYT", None), (None, "PYT")])
def test_a_missing_stage_is_judged_by_where_the_lines_came_from(empty, upload, then, now):
    upload("2022.csv", sheet_of(2022, "Oil"), stage=then)
    upload("kept.csv", "line,cohort,Oil,selected\nA2022,AYT 2023,1,1\nB2022,AYT 2023,2,0\n", stage="AYT")
    upload("2024.csv", "line,cohort,Oil\nP,2024,1\nQ,2024,2\n", stage=now)
    assert [each.data.info.name for each in Work(empty, "2024").inputs().history] == ["2022"]


def test_a_pedigree_is_walked_through_strings_and_columns(empty, upload):
    upload("2020.csv", "line,cohort,pedigree,Oil\nAlba,2020,Ur/Ahn,1\nCorin,2020,,2\n")
    upload("2024.csv", "line,cohort,family,pedigree,Oil\nN1,2024,F1,ALBA/corin//Dux,1\nN2,2024,F1,N2/Dux,1\n")
    pedigree = load_pedigree(empty)
    assert [each[:4] for each in pedigree.ancestors("n1")] == [
        ("N1", 0, "ALBA x corin", "Dux"),
        ("ALBA x corin", 1, "Alba", "Corin"),
        ("Dux", 1, None, None),
        ("Alba", 2, "Ur", "Ahn"),
        ("Corin", 2, None, None),
        ("Ur", 3, None, None),
        ("Ahn", 3, None, None),
    ]
    assert next(pedigree.ancestors("N1")).pedigree == "ALBA/corin//Dux"
    assert pedigree.parents["N2"] == (None, "Dux")
    assert "N1" not in load_pedigree(empty, 2023).parents


def plots_of(year, heading):
    rows = (
        f"{line},Hill {year},{rep},{year % 10 + at + rep / 4}\n"
        for at, line in enumerate("AB")
        for rep in (1, 2)
    )
    return f"line,env,rep,{heading}\n" + "".join(rows)


def test_a_traits_plots_are_together_under_any_heading(empty, upload):
    for year, heading in ((2021, "Oil"), (2022, "oil (%)"), (2023, "Oil|CO_1:7"), (2024, "fat|CO_1:7")):
        upload(f"{year}.csv", plots_of(year, heading))
    assert trial_data(empty).values.count().to_dict() == {"Oil": 16}
    assert find_trait(trial_data(empty), "oil (%)") == "Oil"
    remove(empty, "2021.csv")
    assert trial_data(empty).values.count().to_dict() == {"oil (%)": 12}


def test_one_measure_at_two_times_is_two_traits(empty, upload):
    for month in (3, 6):
        upload(f"{month}.csv", plots_of(2021, f"rot|CO_1:7|month {month}|TIME:{month}"))
    assert trial_data(empty).values.count().tolist() == [4, 4]


def test_a_unit_apart_from_the_heading_tells_traits_apart_too(empty, upload):
    for year, unit in ((2021, "t/ha"), (2022, "bu/ac"), (2023, "t ha-1"), (2024, "bu/ac")):
        upload(f"{year}.csv", sheet_of(year, "Yield"), hints=Hints(units={"Yield": unit}))
    found = [(trait.name, trait.unit, held) for trait, held in list_traits(empty).items()]
    assert found == [("Yield", "t/ha", ["2021", "2023"]), ("Yield (bu/ac)", "bu/ac", ["2022", "2024"])]


def test_a_percentage_beside_a_yield_replaces_no_yield(empty, upload):
    upload("first.csv", "line,cohort,Yield\nA,2023,7.5\nB,2023,8.5\n")
    upload("second.csv", "line,cohort,Yield (t/ha),Yield (%)\nA,2023,7.5,94\nB,2023,8.5,106\n")
    assert values(empty, "2023", "Yield") == {"A": 7.5, "B": 8.5}
    assert [trait.unit for trait in list_traits(empty)] == ["t/ha", "%"]


def test_a_limit_stays_on_its_column_when_a_namesake_comes_and_goes(empty, upload):
    upload("lines.csv", "line,cohort,rust\nA,2024,1\nB,2024,2\n")
    write_estimates(empty, "2024", "oil", {"A": 1, "B": -1})
    mine = Work(empty, "2024", limits=(Limit("oil GEBV", minimum=0),))
    report = upload("own.csv", "line,cohort,oil GEBV\nA,2024,3900\nB,2024,4100\n")
    assert "goes on showing and ranking by its predicted oil GEBV" in " ".join(report.warnings)
    assert limits.set_aside(mine.cohort, mine.state).tolist() == [False, True]
    other = Work(empty, "2024", limits=(Limit("oil GEBV", minimum=4000),))
    remove(empty, "own.csv")
    assert limits.set_aside(mine.cohort, mine.state).tolist() == [False, True]
    assert limits.set_aside(other.cohort, other.state).tolist() == [False, False]
