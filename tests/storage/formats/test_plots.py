import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from storage.formats import telling
from storage.formats.registry import read_file
from tests.fields import csv, field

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


def answered(read, text, words):
    """The table as read with the answer that has these words, which must leave no question."""
    (question,) = read(text).questions
    table = read(text, **vars(next(each.hints for each in question.answers if words in each.text)))
    assert not table.questions
    return table


def roles(table):
    return {column.name: column.role for column in table.layout.columns}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_files(shared, name):
    *expected, trait, measured = SAMPLES[name]
    table = read_file(shared / "formats" / name)
    assert [table.format, len(table.lines), len(set(table.lines)), len(set(table.labels["env"]))] == expected
    assert (np.isfinite(table.traits[trait]).sum(), table.questions) == (measured, [])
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


def test_a_blank_trait_is_pointed_out(read):
    with pytest.raises(UserError, match=r"row 3.*blank. Say what was measured"):
        read("line,env,trait,value\nA,North,yield,5\nB,North,,6\n")


def test_a_site_named_only_in_its_first_row_is_asked_about(read):
    text = "line,env,rep,yield\nA,North,1,5\nB,,1,6\nA,South,1,7\nB,,1,8\n"
    (question,) = read(text).questions
    assert "blank in row 3 and 1 more" in question.text
    assert answered(read, text, "row above").labels["env"] == ["North", "North", "South", "South"]
    assert answered(read, text, "Leave").lines == ["A", "A"]


def test_a_selection_sheet_that_says_where_lines_stood_is_no_plots_table(read):
    assert read("line,location,plot,row,yield GEBV\nA,Hill,1,1,5\nB,Hill,2,1,6\n").kind == "lines"


def test_checks_may_be_marked_t_beside_f(read):
    assert read("line,env,is_check,yield\nA,Hill,T,1\nB,Hill,F,2\n", kind="plots").checks == [True, False]


@pytest.mark.parametrize(
    ("name", "plots", "trials", "traits"),
    [
        ("belamkar.augmented.txt", 2700, 8, ["yield"]),
        ("besag.met.txt", 1188, 6, ["yield"]),
        ("edwards.oats.txt", 3694, 34, ["yield", "testwt"]),
        ("john.alpha.txt", 72, 1, ["yield"]),
        ("stroup.nin.txt", 242, 1, ["yield"]),
    ],
)
def test_textbook_trials_need_no_question(shared, name, plots, trials, traits):
    table = read_file(shared / "trials" / "textbook" / name)
    assert (len(table.lines), len(table.trials), list(table.traits), table.questions) == (
        plots,
        trials,
        traits,
        [],
    )


def test_fillers_are_left_out_and_a_border_is_asked_about(read):
    plots = field(1)
    plots.loc[[0, 9], "line"], plots.loc[5, "line"] = ["FILL", "Filler 2"], "Guard"
    table = answered(read, csv(plots), "Yes")
    assert table.lines == plots["line"].drop([0, 9]).tolist()
    assert 'filler plots, rows 2, 11: "FILL", "Filler 2"' in telling.left_out(table.layout)[0]
    assert "Guard" not in answered(read, csv(plots), "No").lines
    assert read(csv(plots), keep=["FILL", "Filler 2", "Guard"]).lines == plots["line"].tolist()


@pytest.mark.parametrize(
    "columns", ["line Farm rep yield", "line Farm row col yield", "line Farm plot yield"]
)
def test_sites_under_any_header_are_told_apart(read, columns):
    plots = field(2, ["Hill", "Vale", "Coast"]).rename(columns={"location": "Farm"})
    table = read(csv(plots, columns))
    assert (table.labels["env"], table.questions) == (plots["Farm"].tolist(), [])


def test_sites_named_in_headings_are_told_apart(read):
    plots = field(2, ["At Hill", "At Vale"])
    parts = (
        f"{site},,,\n{csv(rows, 'line rep plot yield').partition(chr(10))[2]}"
        for site, rows in plots.groupby("location")
    )
    assert read("line,rep,plot,yield\n" + "".join(parts)).labels["env"] == plots["location"].tolist()


def test_positions_that_nothing_tells_apart_are_kept_and_reported(read):
    table = read(csv(field(2, ["Hill", "Vale"]), "line row col yield"))
    assert (len(table.lines), table.questions) == (32, [])
    assert table.assumed[-1].startswith("16 rows repeat the row and column of another")


def test_a_column_that_may_name_traits_is_asked_about(read):
    plots = field(3).rename(columns={"yield": "GY", "height": "PL"})
    text = csv(plots.melt(["line", "rep", "plot"], ["GY", "PL"], "Item", "Figure"))
    table = answered(read, text, "What was measured")
    np.testing.assert_equal(table.traits, {"GY": plots["GY"].to_numpy(), "PL": plots["PL"].to_numpy()})
    assert (roles(table)["Figure"], roles(table)["GY"]) == ("value", "trait")


def test_numbers_of_plots_entries_and_positions_are_no_traits(read):
    plots = field(4).rename(columns={"line": "Code", "plot": "Stake", "row": "Bed", "col": "Run"})
    plots["Ent"] = plots["Code"].str[1:].astype(int) + 1
    header, rows = csv(plots, "Stake Ent Code rep Bed Run yield").split("\n", 1)
    table = read(f"{header}\n9999,9999,xxxx,9999,9999,9999,99999\n{rows}")
    assert list(roles(table).values()) == ["plot", "ignore", "line", "rep", "row", "col", "trait"]
    assert (table.lines, table.questions) == (plots["Code"].tolist(), [])


def test_an_id_that_replicates_share_is_several_plots(read):
    rows = (f"{n},W{n},{rep},yield,{10 * rep + n},2024-07-01 10:00\n" for rep in (1, 2) for n in (1, 2))
    table = read("plot_id,line,rep,trait,value,timestamp\n" + "".join(rows))
    assert (table.traits["yield"].tolist(), table.labels["rep"]) == ([11, 12, 21, 22], ["1", "1", "2", "2"])


@pytest.mark.parametrize(
    "times",
    [
        ("2024-07-20 10:00:00.5-05:00", "2024-06-01 23:00:00+0100"),
        ("20.07.2024", "1.6.2024"),
        ("7/20/2024 9:00", "6/1/2024 9:00"),
    ],
)
def test_the_later_measure_goes_by_its_time_and_not_its_row(read, times):
    text = "plot_id,line,trait,value,timestamp,number\np1,A,height,90,{},2\np1,A,height,40,{},1\n".format(
        *times
    )
    table = read(text)
    assert (table.traits["height"].tolist(), table.observations["height"].values.tolist()) == ([90], [90, 40])
    assert not table.questions
    np.testing.assert_equal(read(text, repeats={"height": "first"}).traits, {"height": [40]})
    by_time = {"height 2024-06-01": [40], "height 2024-07-20": [90]}
    np.testing.assert_equal(read(text, repeats={"": "by-time"}).traits, by_time)


@pytest.mark.parametrize(
    "text",
    [
        "plot_id,line,trait,value,timestamp,number\n"
        + "".join(f"p1,A,height|CO_1:1,{v},2024-06-01 10:0{n},{n}\n" for n, v in enumerate((80, 90, 130), 1)),
        "germplasmName,observationLevel,replicate,plotNumber,height|CO_1:1\nA,plot,1,1,80|90|130\n",
    ],
)
def test_measures_of_one_day_or_of_none_are_asked_about(read, text):
    for words, value in (("mean", 100), ("last", 130), ("first", 80)):
        np.testing.assert_equal(answered(read, text, words).traits, {"height|CO_1:1": [value]})


def test_field_books_own_location_hides_no_site(read):
    rows = (f"{site}1,A,{site},height,80,2024-06-01 10:00,39.1;-96.5\n" for site in ("Hill", "Vale"))
    table = read("plot_id,line,location,trait,value,timestamp,location\n" + "".join(rows))
    assert table.labels["env"] == ["Hill", "Vale"]


def test_a_line_spelt_in_several_ways_is_one_unless_each_has_its_plots(read):
    rows = ["QB-1,1", "AB-1,1", "ab1,1", "Alba (check),1", "qb 1,2", "AB-1,2", "ab1,2", "Alba,2", "QB-1,3"]
    table = read("line,rep,env,yield\n" + "".join(f"{row},Hill,{at}.5\n" for at, row in enumerate(rows)))
    assert table.lines == ["QB-1", "AB-1", "ab1", "Alba"] * 2 + ["QB-1"]
    assert table.checks[3]


def test_every_column_is_accounted_for(read):
    text = "germplasmName,observationLevel,replicate,plotNumber,height|CO_1:1,,notes\nA,plot,1,1,40,90,tall\n"
    said = " ".join(telling.left_out(read(text).layout))
    assert 'having no header, column "Column 6"' in said
    assert '"notes"' in said
    assert roles(read(csv(field(1)), roles={"height": "text"}))["height"] == "ignore"


def test_a_long_table_keeps_the_columns_after_its_timestamp(read):
    table = read(
        "trait,value,timestamp,line,location,rep\nheight,80,2024-06-01,A,Hill,1\nheight,90,2024-06-01,A,Vale,1\n"
    )
    assert (table.labels["env"], table.traits["height"].tolist()) == (["Hill", "Vale"], [80, 90])


def test_sites_harvested_on_other_days_are_no_repeated_measures(read):
    plots = field(2, ["Hill", "Vale"]).rename(columns={"location": "Farm"})
    plots["date"] = plots["Farm"].map({"Hill": "3 Aug 2024", "Vale": "19 Jul 2024"})
    assert (
        answered(read, csv(plots, "line Farm rep date yield"), "Sites").labels["env"]
        == plots["Farm"].tolist()
    )
    text = csv(plots, "line year rep date yield")
    assert answered(read, text, "last").traits["yield"].tolist() == plots["yield"][:16].tolist()


def test_stages_at_one_site_are_trials_where_their_plots_repeat(read):
    plots = pd.concat([field(1).assign(stage="PYT"), field(2, first_line=6).assign(stage="AYT")])
    assert {name: each.stage for name, each in read(csv(plots)).trials.items()} == {
        "Hill_PYT_2024": "PYT",
        "Hill_AYT_2024": "AYT",
    }


def test_an_id_in_two_rows_is_one_plot_or_no_id(read):
    text = "plot_id,line,env,yield\n1,A,Hill,50\n2,B,Hill,60\n1,A,Hill,54\n"
    assert answered(read, text, "mean").traits["yield"].tolist() == [52, 60]
    assert answered(read, text, "different plots").traits["yield"].tolist() == [50, 60, 54]
