import numpy as np
import pytest

from recommender.errors import UserError
from storage.formats import telling
from storage.formats.registry import read_file

# Format, plots, lines and environments; then one trait, and how many values it has.
SAMPLES = {
    "bms/sorghum_fieldbook.xlsx": ("BMS fieldbook", 447, 403, 1, "GYLD", 434),
    "breedbase/phenotype_cassavabase_iita.csv": (
        "Breedbase download",
        300,
        160,
        2,
        "dry yield|CO_334:0000014",
        29,
    ),
    "breedbase/phenotype_t3_long.csv": (
        "Breedbase download",
        26,
        26,
        1,
        "Grain yield - kg/ha|CO_321:0001218",
        26,
    ),
    "fieldbook/database_export.csv": ("Field Book export", 15, 3, 1, "dry yield|CO_334:0000014", 15),
    "fieldbook/database_export_trailing_comma.csv": (
        "Field Book export",
        15,
        3,
        1,
        "dry yield|CO_334:0000014",
        15,
    ),
    "trials/cassava_plots.csv": ("plots table", 432, 211, 2, "Root_Weight", 394),
    "trials/maize_hybrids_g2f.csv": ("plots table", 500, 384, 1, "Yield_Mg_ha", 498),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_files(shared, name):
    *expected, trait, measured = SAMPLES[name]
    table = read_file(shared / "formats" / name)
    assert [table.format, len(table.lines), len(set(table.lines)), len(set(table.labels["env"]))] == expected
    assert np.isfinite(table.traits[trait]).sum() == measured
    assert not {"GID", "ENTRY", "Plot_Area_ha", "plotWidth", "number", "study_db_id"} & table.traits.keys()


def test_design_columns_are_no_traits_and_names_stay_text(read):
    table = read(
        "Line;Site;Year;Rep;Block;Range;Pass;Check;Yield\n007;Hill;2024;1;3.0;2;5;0;7,5\n1.10;Hill;2025;2;;;;1;NA\n"
    )
    assert (table.lines, table.checks, list(table.traits)) == (["007", "1.10"], [False, True], ["Yield"])
    assert (table.labels["env"], table.labels["block"]) == (["Hill_2024", "Hill_2025"], ["3", ""])
    found = [table.numbers["row"], table.numbers["col"], table.traits["Yield"]]
    np.testing.assert_equal(np.array(found), [[2, np.nan], [5, np.nan], [7.5, np.nan]])


def test_one_environment_name_in_two_years_is_two_environments(read):
    table = read("line,env,year,rep,yield\nA,North,2023,1,5\nA,North,2024,1,6\nA,South 24,2024,1,7\n")
    assert table.labels["env"] == ["North_2023", "North_2024", "South 24"]


def test_a_site_or_trait_typed_in_two_ways_is_one(read):
    rows = ["A,HILL.,1,Yield,5", "B,Hill,1,yield,6", "C,Hill,1,yield,7", "A,1.1,1,yield,8", "A,11,1,yield,9"]
    table = read("\n".join(["line,env,rep,trait,value", *rows]))
    assert table.labels["env"] == ["Hill", "Hill", "Hill", "1.1", "11"]
    assert table.traits["yield"].tolist() == [5, 6, 7, 8, 9]
    assert 'Spellings were read alike: "HILL." as "Hill".' in table.assumed


def test_trials_named_only_in_the_plot_ids_are_kept_apart(read):
    table = read("plot_name,accession,row,col,yield\nAYT_Hill_rep1_A_1,A,1,1,5\nAYT_Coast-rep2-A_1,A,1,1,9\n")
    assert table.labels["env"] == ["AYT_Hill", "AYT_Coast"]


def test_a_long_export_is_widened_and_a_correction_stands(read):
    rows = ["p1,A,height,80", "p2,B,height,950", "p1,A,colour,red", "p2,B,yield,6", "p2,B,height,95"]
    table = read(
        "plot_id,line,trait,value,timestamp,location\n" + "".join(f"{row},t,48.2 ; 16.3\n" for row in rows)
    )
    assert (table.lines, [trial.location for trial in table.trials.values()]) == (["A", "B"], [None])
    np.testing.assert_equal(table.traits, {"height": [80, 95], "yield": [np.nan, 6]})
    assert 'values of "colour", which are no numbers, row 4' in telling.left_out(table.layout)[0]


def test_breedbase_values_are_read_without_their_timestamps(read):
    cells = ['"7.5,2024-06-01 10:11:12+0100"', '"8,2024-06-02T09:00:00"', "9", '"10,2024-06-03"']
    rows = (f"T,W{plot},plot,{plot},{cell}\n" for plot, cell in enumerate(cells))
    table = read("studyName,germplasmName,observationLevel,plotNumber,yield|CO_334:0000013\n" + "".join(rows))
    np.testing.assert_equal(table.traits, {"yield|CO_334:0000013": [7.5, 8, 9, 10]})


def test_a_blank_environment_or_trait_is_pointed_out(read):
    with pytest.raises(UserError, match=r"row 3.*blank. Say what was measured"):
        read("line,env,trait,value\nA,North,yield,5\nB,North,,6\n")
    with pytest.raises(UserError, match=r"row 3.*blank. Give every plot its environment"):
        read("line,env,rep,yield\nA,North,1,5\nB,,1,6\n")


def test_a_selection_sheet_that_says_where_lines_stood_is_no_plots_table(read):
    assert read("line,location,plot,row,yield GEBV\nA,Hill,1,1,5\nB,Hill,2,1,6\n").kind == "lines"


def test_checks_may_be_marked_t_beside_f(read):
    assert read("line,env,is_check,yield\nA,Hill,T,1\nB,Hill,F,2\n", kind="plots").checks == [True, False]
