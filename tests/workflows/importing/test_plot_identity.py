"""The same plots in another file are the same plots, and different plots never merge."""

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.errors import UserError
from storage.formats.contents import Hints
from storage.queries import lines
from storage.queries.outside_ids import read_outside_ids
from storage.queries.trials import ObservationLeftOut, leave_out
from tests.fields import csv, field
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.corrections import edit_traits
from workflows.importing.inventory import list_imports
from workflows.importing.job import Options
from workflows.importing.removal import remove_import
from workflows.importing.run import import_files
from workflows.trials.screening import TrialChanges, change_trials, converted_values

PLOTS = field(1, ["Hill", "Vale"])
HILL, VALE = PLOTS[:16], PLOTS[16:]


def remove(workspace, file):
    (found,) = (each for each in list_imports(workspace) if each.file_name == file)
    remove_import(workspace, found.id, confirmed=True)


def pairs(table):
    return sorted(zip(table["yield"].fillna(0), table["height"].fillna(0), strict=True))


def trial_sizes(workspace):
    return trial_data(workspace).layout["env"].value_counts().to_dict()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "fewer",
    [
        "line location year rep",
        "line location year",
        "line location year row col",
        "line location rep plot",
        "line rep plot",
    ],
)
def test_more_or_fewer_columns_in_another_order_are_the_same_plots(empty, upload, fewer, order):
    files = {"few.csv": csv(PLOTS.sample(frac=1, random_state=2), f"{fewer} yield"), "all.csv": csv(PLOTS)}
    ids = []
    for name, text in list(files.items())[::order]:
        upload(name, text)
        ids.append(dict(zip(trial_data(empty).values["yield"], trial_data(empty).values.index, strict=True)))
    assert ids[0] == ids[1]
    assert pairs(trial_data(empty).values) == pairs(PLOTS)
    assert trial_sizes(empty) == {"Hill_2024": 16, "Vale_2024": 16}


def test_plots_under_other_labels_are_known_by_their_values(empty, upload):
    upload("first.csv", csv(HILL, "line location rep yield"))
    upload(
        "second.csv", csv(HILL.assign(rep="R" + HILL["rep"].astype(str)), "line location rep yield height")
    )
    assert pairs(trial_data(empty).values) == pairs(HILL)


def test_a_plot_whose_line_is_corrected_stays_one_plot(empty, upload):
    upload("first.csv", csv(HILL))
    upload("second.csv", csv(HILL.assign(line=["Other", *HILL["line"][1:]])))
    layout = trial_data(empty).layout
    with empty.read() as connection:
        other = lines.line_ids(connection, empty.programme.id)["Other"]
    assert (len(layout), layout["line_id"].iloc[0]) == (16, other)


@pytest.mark.parametrize(
    ("later", "traits"),
    [("2024-08-09-10-00-00_Hill_table.csv", "yield"), ("harvest.csv", "height yield")],
)
def test_a_second_field_book_export_is_of_the_same_plots(empty, upload, later, traits):
    book = HILL.assign(plot_id=HILL["plot"])
    upload("2024-06-01-08-00-00_Hill_table.csv", csv(book, "plot_id line rep height"))
    upload(later, csv(book, f"plot_id line rep {traits}"))
    assert (pairs(trial_data(empty).values), trial_sizes(empty)) == (pairs(HILL), {"Hill_2024": 16})


@pytest.mark.parametrize("columns", ["line rep plot yield", "line rep yield", "line location rep plot yield"])
def test_another_site_with_the_same_layout_is_another_trial(empty, upload, columns):
    upload("one.csv", csv(HILL, columns))
    upload("two.csv", csv(HILL.assign(location="Vale", **{"yield": VALE["yield"].to_numpy()}), columns))
    assert list(trial_sizes(empty).values()) == [16, 16]


def test_two_named_sites_never_merge_even_if_their_values_are_equal(empty, upload):
    upload("one.csv", csv(HILL))
    upload("two.csv", csv(HILL.assign(location="Vale")))
    assert trial_sizes(empty) == {"Hill_2024": 16, "Vale_2024": 16}


@pytest.mark.parametrize("columns", ["line location year rep plot yield", "line location year rep yield"])
def test_two_experiments_at_one_site_keep_their_own_plots_of_the_checks(empty, upload, columns):
    late = field(5, first_line=20)
    late.loc[[0, 8], "line"] = HILL["line"][[0, 8]]
    upload("early.csv", csv(HILL, columns))
    upload("late.csv", csv(late, columns))
    upload("both.csv", csv(pd.concat([late, HILL]), f"{columns} height"))
    assert pairs(trial_data(empty).values) == pairs(pd.concat([late, HILL]))


def test_two_seasons_of_one_year_are_two_trials(empty, upload):
    upload("wet.csv", csv(HILL.assign(year="2024A"), "line location year rep yield"))
    upload("dry.csv", csv(HILL.assign(year="2024B"), "line location year rep height"))
    assert trial_sizes(empty) == {"Hill_2024A": 16, "Hill_2024B": 16}


def trial_years(workspace):
    return {trial.name: trial.year for trial in trial_data(workspace).trials.values()}


@pytest.mark.parametrize("first_line", [0, 6])
@pytest.mark.parametrize("trait", ["yield", "height"])
def test_the_years_in_files_names_part_and_date_a_sites_trials(empty, upload, first_line, trait):
    later = field(7, first_line=first_line)
    upload("AYT 2023.csv", csv(HILL, "line location rep yield"))
    upload("AYT 2024.csv", csv(later, f"line location rep {trait}"))
    later.loc[0, trait] = 61.0
    upload("AYT 2024 mended.csv", csv(later, f"line location rep {trait}"))
    assert trial_years(empty) == {"Hill": 2023, "Hill_2024": 2024}
    assert trial_sizes(empty) == {"Hill": 16, "Hill_2024": 16}
    assert trial_data(empty, 2023).values["yield"].tolist() == HILL["yield"].tolist()


@pytest.mark.parametrize("order", [1, -1])
def test_the_same_values_under_a_later_years_name_count_once(empty, upload, order):
    files = [("plots.csv", csv(HILL)), ("download 2025.csv", csv(HILL, "line location rep yield"))]
    for name, text in files[::order]:
        upload(name, text)
    assert (trial_years(empty), trial_sizes(empty)) == ({"Hill_2024": 2024}, {"Hill_2024": 16})


@pytest.mark.parametrize("name", ["plots 2019-2023.csv", "plots 2025-03-01.csv"])
def test_a_span_of_years_or_a_day_dates_no_trial(empty, upload, name):
    upload(name, csv(HILL, "line location rep yield"))
    assert trial_years(empty) == {"Hill": None}


@pytest.mark.parametrize(("answer", "sizes"), [("Hill", [16]), ("Hill (2)", [16, 16])])
def test_other_values_for_every_plot_of_an_undated_trial_are_asked_about(empty, upload, answer, sizes):
    columns = "line location rep yield"
    upload("first.csv", csv(HILL, columns))
    upload("converted.csv", csv(HILL.assign(**{"yield": HILL["yield"] / 10}), columns))
    with pytest.raises(UserError, match=r"(?s)Nearly all values differ.*--env .Hill \(2\).*--env Hill"):
        upload("second.csv", csv(field(7), columns))
    upload("second.csv", csv(field(7), columns), hints=Hints(envs={"": answer}))
    assert list(trial_sizes(empty).values()) == sizes


def test_another_trial_under_the_same_file_name_overwrites_nothing(empty, upload):
    upload("data.csv", csv(HILL, "line rep plot yield"))
    upload("data.csv", csv(VALE, "line rep plot yield"))
    assert trial_sizes(empty) == {"data": 16, "data (2)": 16}


@pytest.mark.parametrize(("answer", "sizes"), [("june", {"june": 16}), ("july", {"june": 16, "july": 16})])
def test_the_same_layout_with_other_traits_is_asked_about(empty, upload, answer, sizes):
    upload("june.csv", csv(HILL, "line rep plot height"))
    # An answer that is remembered for these headers must not stand in the way of this one.
    upload(
        "may.csv", csv(field(9, first_line=30), "line rep plot yield"), hints=Hints(units={"yield": "dt/ha"})
    )
    with pytest.raises(UserError, match=r"(?s)laid out like those of june.*--env june.*--env july"):
        upload("july.csv", csv(HILL, "line rep plot yield"))
    upload("july.csv", csv(HILL, "line rep plot yield"), hints=Hints(envs={"": answer}))
    assert trial_sizes(empty) == sizes | {"may": 16}


def test_a_harvest_waits_for_a_layout_in_place_of_the_one_removed(empty, upload):
    book = PLOTS.assign(plot_id=PLOTS["location"] + PLOTS["plot"].astype(str))
    upload("layout.csv", csv(book, "plot_id line location year row col"))
    upload("harvest.csv", csv(book[::-1], "plot_id yield height"))
    remove(empty, "layout.csv")
    assert trial_data(empty).layout.empty
    upload("mended.csv", csv(book, "plot_id line location year rep"))
    held = trial_data(empty)
    assert held.values["yield"].groupby(held.layout["name"]).sum().to_dict() == dict(
        zip(book["plot_id"], book["yield"], strict=True)
    )


def test_plain_plot_ids_that_two_layouts_have_are_asked_about(empty, upload):
    book = PLOTS.assign(plot_id=PLOTS["plot"])
    upload("layout.csv", csv(book, "plot_id line location rep"))
    with pytest.raises(UserError, match=r"(?s)--env Hill.*--env Vale"):
        upload("harvest.csv", csv(book[16:], "plot_id yield"))
    upload("harvest.csv", csv(book[16:], "plot_id yield"), hints=Hints(envs={"": "Vale"}))
    held = trial_data(empty)
    assert held.values["yield"].groupby(held.layout["env"]).count().to_dict() == {"Hill": 0, "Vale": 16}


def test_what_is_left_out_outlasts_other_files_and_a_correction_counts_again(empty, upload):
    upload("first.csv", csv(PLOTS, "line location year rep yield"))
    plot, (hill, vale) = trial_data(empty).layout.index[0], trial_data(empty).trials
    change_trials(empty, "yield", TrialChanges(leave_out=[vale], leave_out_plots=[plot]))
    upload("second.csv", csv(PLOTS[::-1]))
    remove(empty, "first.csv")
    upload("other.csv", csv(field(3, ["Coast"]).rename(columns={"yield": "GY"})))
    edit_traits(empty, joins={"yield": "GY"})
    held = trial_data(empty)
    assert (held.values.count().to_dict(), held.measured["GY"].count()) == ({"GY": 31, "height": 48}, 48)
    assert (held.left_out.index[held.left_out["GY"]].tolist(), held.trials_left_out["GY"]) == ([plot], {vale})

    upload("mended.csv", csv(PLOTS[:1].assign(**{"yield": 61.0})))
    change_trials(empty, "GY", TrialChanges(take_back=[vale]))
    assert (trial_data(empty).values["GY"].count(), trial_data(empty).values["GY"][plot]) == (48, 61)
    assert hill in trial_data(empty).trials


def test_repeated_measures_are_kept_across_files_and_left_out_one_by_one(empty, upload):
    def export(*rows):
        return "plot_id,line,trait,value,timestamp,number\n" + "".join(f"Hill-1,A,height,{r}\n" for r in rows)

    mean = Hints(repeats={"": "mean"})
    upload("july.csv", export("80,2024-07-01 10:00,1", "90,2024-07-01 10:01,2"), hints=mean)
    upload("june.csv", export("40,2024-06-01 10:00,1"), hints=mean)
    upload("table.csv", "plot_id,line,height\nHill-1,A,90\n")
    held = trial_data(empty)
    assert (held.observations["height"]["value"].tolist(), held.values["height"].tolist()) == (
        [80, 90, 40],
        [70],
    )
    with empty.change_data() as connection:
        leave_out(connection, [ObservationLeftOut(int(held.layout.index[0]), "height", 40)])
    assert trial_data(empty).values["height"].tolist() == [85]
    assert not trial_data(empty).left_out["height"].any()


def test_a_view_up_to_a_year_has_no_later_trial(empty, upload):
    upload("plots.csv", csv(pd.concat([HILL, field(2, year=2025)])), stage="AYT")
    (trial,) = trial_data(empty, 2024).trials.values()
    assert (trial.name, trial.year, trial.location, trial.stage) == ("Hill_2024", 2024, "Hill", "AYT")
    assert pairs(trial_data(empty, 2024).values) == pairs(HILL)


def test_a_download_keeps_its_ids_and_a_renamed_study_stays_one_trial(empty, upload):
    def download(study):
        header = "studyDbId,studyName,germplasmDbId,germplasmName,observationUnitDbId,observationVariableDbId"
        rows = (f"7,{study},{50 + n},W{n},{900 + n},33,yield,{n}.5\n" for n in range(3))
        return f"{header},observationVariableName,value\n{''.join(rows)}"

    def ids():
        with empty.read() as connection:
            things = ("line", "trait", "trial", "plot")
            return [
                sorted(read_outside_ids(connection, empty.programme.id, "Breedbase", of).values())
                for of in things
            ]

    upload("first.csv", download("AYT"))
    upload("second.csv", download("Advanced"))
    assert trial_sizes(empty) == {"Advanced": 3}
    assert ids() == [["50", "51", "52"], ["33"], ["7"], ["900", "901", "902"]]
    remove(empty, "second.csv")
    assert trial_sizes(empty) == {"AYT": 3}
    remove(empty, "first.csv")
    assert ids() == [[], [], [], []]


_VIEWS = st.tuples(
    st.sampled_from([["Hill"], ["Vale"], ["Hill", "Vale"]]),
    st.sets(st.sampled_from(["location", "year", "rep", "plot", "row col", "height"])),
    st.integers(0, 9),
)


def _state(workspace):
    held = trial_data(workspace)
    layout = held.layout.drop(columns=["trial_id", "line_id", "import_id"])
    return layout.join(held.values).reset_index(drop=True).to_csv()


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_VIEWS, min_size=2, max_size=4, unique_by=lambda view: view[2]), st.data())
def test_any_views_of_known_plots_count_each_once_and_removal_leaves_the_rest(empty, tmp_path, views, data):
    def programme(paths):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        workspace = ensure_programme(empty.database, LocalOwner(), folder.name)
        for path in paths:
            import_files(workspace, [path], Options(Hints("plots")))
        return workspace

    paths = []
    for sites, columns, seed in views:
        paths.append(tmp_path / f"view{seed}.csv")
        rows = PLOTS[PLOTS["location"].isin(sites)].sample(frac=1, random_state=seed)
        paths[-1].write_text(csv(rows, " ".join(["line", *sorted(columns), "yield"])))
    workspace = programme(paths)
    shown = PLOTS[PLOTS["location"].isin([site for sites, *_ in views for site in sites])]
    assert sorted(trial_data(workspace).values["yield"]) == sorted(shown["yield"])

    gone = data.draw(st.sampled_from([each.file_name for each in list_imports(workspace)]))
    remove(workspace, gone)
    left = {each.file_name for each in list_imports(workspace)}
    assert _state(workspace) == _state(programme([path for path in paths if path.name in left]))


def test_an_answer_about_a_unit_follows_plots_that_get_a_trial_of_their_own(empty, upload):
    upload("pooled.csv", csv(PLOTS, "line year rep plot yield"))
    (pooled,) = trial_data(empty).trials
    change_trials(empty, "yield", TrialChanges(units={pooled: 10}))
    before = converted_values(empty)["yield"]
    upload("sites.csv", csv(PLOTS))
    assert len(trial_data(empty).trials) == 2
    assert converted_values(empty)["yield"].to_dict() == before.to_dict()
