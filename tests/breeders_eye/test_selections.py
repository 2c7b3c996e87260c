import subprocess
import sys

import pytest

from tests.needs import ROOT


def test_rank_decide_and_export(command):
    ranked = command("rank", "2023")
    assert [row["rank"] for row in ranked] == [str(place) for place in range(1, 121)]
    indices = [float(row["breeder_index"]) for row in ranked]
    assert indices == sorted(indices, reverse=True)
    kept, dropped, undone = (row["line"] for row in ranked[:3])
    command("decide", "2023", kept, "accept", "--note", "short straw")
    command("decide", "2023", dropped, "reject")
    command("decide", "2023", undone, "accept")
    command("undo", "2023")
    assert {row["line"] for row in command("rank", "2023")} == {row["line"] for row in ranked[2:]}
    command("finish", "2023")
    assert [(row["line"], row["decision"], row["note"]) for row in command("export", "2023")] == [
        (kept, "accept", "short straw")
    ]
    decisions = [row["decision"] for row in command("export", "2023", "--all")]
    assert decisions == ["accept", "reject", *["not reviewed"] * 118, *["check"] * 3]


def test_weights_and_the_trait_at_fault_are_in_the_log_and_learnt_ranks_what_counts(command):
    command("start", "2023", "--weight", "protein=-0,5")
    command("decide", "2023", "SIM23-0001", "reject", "--trait", "protein")
    settings, rejection = command("export", "2023", "--format", "log")
    assert '{"Protein": -0.5}' in settings["note"]
    assert (rejection["reason"], rejection["about_merit"]) == ("Protein", "1")
    effects = {row["name"]: float(row["effect"]) for row in command("learnt", "2023")}
    assert "Protein" in effects
    assert list(effects.values()) == sorted(effects.values(), reverse=True)


def test_replay_lists_every_line_once_and_ends_its_rounds_at_the_target(command):
    steps = command("replay", "2022", "--model", "elastic-net", "--predictors", "traits")
    assert len({row["line"] for row in steps}) == len(steps) == 96
    picks = sum(row["selected"] == "1" for row in steps)
    assert sum(row["round"] == "1" for row in steps) == picks == len(command("export", "2022"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rank", "1999"], "Choose one of: 2021, 2022, 2023"),
        (["rank", "2023", "--model", "oracle"], "no model named oracle"),
        (["rank", "2023", "--predictors", "stars"], "not stars"),
        (["rank", "2023", "--programme", "Barley"], "no programme named Barley"),
        (["decide", "2023", "nobody", "accept"], "no line named nobody"),
        (["start", "2023", "--weight", "protein"], "as TRAIT=NUMBER"),
        (["start", "2023", "--weight", "smell=1"], "no trait named smell"),
        (["decide", "2023", "SIM23-0001", "hold", "--trait", "protein"], "Only a rejection"),
        (["replay", "2023"], "no accepted lines yet"),
        (["export", "2022", "-o", "no/such/folder.csv"], "cannot be written"),
    ],
)
def test_bad_input_gets_a_message_and_starts_nothing(command, arguments, said):
    assert said in command(*arguments)
    assert "no selection" in command("export", "2023")


def test_an_undecided_cohort_is_exported_and_names_are_matched_as_on_import(command, upload, tmp_path):
    upload("names.csv", "line,cohort,yield\nZx-07,2030,1\nRo-ma,2030,2\nRoma,2030,3\n")
    assert {row["decision"] for row in command("export", "2030", "--all")} == {"not reviewed"}
    assert command("export", "2030", "--all", "-o", tmp_path / "all.xlsx") == []
    assert "Ro-ma or Roma" in command("decide", "2030", "ro ma", "accept")
    command("decide", "2030", "zx 07", "accept", "--destination", "parent")
    assert [(row["line"], row["destination"]) for row in command("export", "2030")] == [("Zx-07", "parent")]
    command("finish", "2030")
    assert "Nothing was saved" in command("decide", "2030", "Roma", "accept")


def test_a_selection_is_renamed_and_deleted(command):
    command("start", "2023", "--name", "Organic")
    assert "already has a selection named Organic" in command("start", "2023", "--name", "organic ")
    listed = command("selections", "2023", "--selection", "organic", "--name", "Low input")
    assert [(row["selection"], row["is_cohort_list"]) for row in listed] == [("Low input", "1")]
    assert command("selections", "2023", "--selection", "Low input", "--delete") == listed
    assert command("selections", "2023", "--selection", "Low input", "--delete", "--yes") == []
    assert "Give --selection" in command("selections", "2023", "--delete")


def test_the_second_look_loads_no_pandas():
    probe = "import sys, workflows.shortlist.second_look; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT, text=True).strip() == "False"


def test_help_loads_no_heavy_library():
    probe = "import sys, breeders_eye.cli; print({'numpy', 'sqlalchemy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT, text=True).strip() == "set()"
