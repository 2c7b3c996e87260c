"""The commands that bring data in, show it and take it out, on the small simulated programme."""

import shlex

import pytest

from tests.workflows.importing.reading import history, marker_file
from workflows.prediction.records import plot_data

SHEET = "Stage 1\n\nGenotype;Cross;Ertrag;Rust\nA-1;X/Y;5,5;2\nA-2;X/Y;6,5;4\nA-3;X/Z;4,5;1\n"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def column(rows, name):
    return [row[name] for row in rows]


def test_a_sheet_is_imported_with_its_corrections_and_only_once(command, file):
    known = column(command("traits"), "trait")
    arguments = [file("sheet.csv", SHEET), "--cohort", "Spring", "--year", 2024]
    arguments += ["--trait", f"Ertrag={known[0]}", "--direction", "Rust=neither"]
    command("import", *arguments, "--dry-run")
    assert column(command("cohorts"), "cohort") == ["2021", "2022", "2023"]
    command("import", *arguments)
    command("import", *arguments)
    assert command("cohorts")[-1] == {"cohort": "Spring", "year": "2024", "stage": "", "lines": "3"}
    assert column(command("imports"), "file")[2:] == ["sheet.csv"]
    traits = {row["trait"]: (row["better"], row["cohorts"]) for row in command("traits")}
    assert (traits[known[0]][1], traits["Rust"], len(traits)) == ("4", ("neither", "1"), len(known) + 1)


def test_new_values_keep_decisions_and_are_listed(command, file):
    line, trait = "SIM23-0001", command("traits")[0]["trait"]
    command("decide", "2023", line, "accept")
    command("import", file("update.csv", f"line,cohort,{trait}\n{line},2023,123.5\n"))
    (change,) = command("imports", command("imports")[-1]["import"])
    assert (change["line"], change["trait"], float(change["after"])) == (line, trait, 123.5)
    assert [(row["line"], float(row[trait])) for row in command("export", "2023")] == [(line, 123.5)]


def test_history_from_a_trial_list_and_its_removal(command, filled, file):
    kept = ["SIM23-0002", "SIM23-0040"]
    command("history", "2023", file("next.csv", "\n".join(["Entry", "Check Alba", *map(str.lower, kept)])))
    assert {line for line, accepted in history(filled, "2023").items() if accepted} == set(kept)
    number = command("imports")[-1]["import"]
    command("remove", "--import", number)
    assert len(history(filled, "2023")) == 120
    command("remove", "--import", number, "--yes")
    assert history(filled, "2023") == {}


def test_samples_are_listed_and_settled(command, file):
    command("import", file("markers.csv", marker_file("a 1", "A-2", "Tube 9")), file("2024.csv", SHEET))
    assert [tuple(row.values()) for row in command("names")] == [
        ("Tube 9", "", "no line", "markers.csv"),
        ("", "A-3", "no sample", ""),
        ("a 1", "A-1", "matched", "markers.csv"),
    ]
    assert column(command("names", "--same", "Tube 9=A-3"), "status") == ["matched", "matched"]
    assert column(command("markers", "--samples"), "line")[-3:] == ["A-1", "A-2", "A-3"]
    assert column(command("names", "--file", "markers.csv", "--apart", "a 1"), "status")[0] == "no line"
    assert column(command("markers", "--year", "markers.csv=2031"), "year")[-1] == "2031"
    assert column(command("markers", "--year", "markers.csv=auto"), "year")[-1] == "2024"


def test_filters_are_saved(command):
    command("markers", "--min-maf", 0.3)
    rows = command("markers")
    assert {row["verdict"] == "kept" for row in rows} == {True, False}
    assert all((row["verdict"] == "kept") == (float(row["minor_allele_frequency"]) >= 0.3) for row in rows)


def test_a_cohort_is_changed_and_removed(command):
    assert column(command("cohorts", "2021", "--name", "Old", "--year", 2030), "cohort")[-1] == "Old"
    command("remove", "--cohort", "Old", "--yes")
    assert column(command("cohorts"), "cohort") == ["2022", "2023"]


def test_bad_input_gets_a_message_and_stores_nothing(command, file):
    good, bad = file("good.csv", SHEET), file("bad.csv", "line,yield\na,1\nb,2\nc,high\n")
    for arguments, said in [
        (["import", good, bad], '--cell "bad.csv:yield:*=missing"'),
        (["import", good, "nowhere.csv"], "nowhere.csv cannot be read"),
        (["import", good, "--kind", "seeds"], "--kind takes one of lines, markers, plots"),
        (["import", good, "--role", "Rust"], "two names joined by ="),
        (["import", good, "--role", "Smut=text"], 'has no column "Smut"'),
        (["history", "2023", good], "No candidate of 2023"),
        (["history", "2023", "2023"], "cannot be its own next stage"),
        (["markers", "--max-missing", 10], "Write 10% as 0.1"),
        (["names", "--same", "nobody=A"], "No marker sample is named nobody"),
        (["remove"], "Give either --cohort"),
        (["remove", "--import", 99, "--yes"], "no import number 99"),
    ]:
        assert said in command(*arguments)
    assert len(command("imports")) == 2


def test_a_column_of_plots_can_be_given_its_role(command, filled, file):
    plots = file("plots.csv", "line,Farm,rep,yield\nA,Hill,1,5\nB,Hill,1,6\nA,Coast,1,7\nB,Coast,1,9\n")
    assert not command("import", plots, "--kind", "plots", "--role", "Farm=env")
    assert plot_data(filled).places == ["Coast", "Hill"]
    assert '"soil" is not a role' in command("import", plots, "--kind", "plots", "--role", "Farm=soil")


def test_every_question_is_named_at_once_and_its_option_can_be_pasted(command, file):
    first = file("my lines.csv", "line,year,oil,seed mass\nP1,2031,18.5,4\nP2,2031,lost,5\nP3,2031,19.5,x\n")
    second = file("more.csv", "line,year,oil\nQ1,2032,17.5\n,2032,18\nQ3,2032,19\n")
    said = command("import", first, second)
    assert said == command("import", first, second, "--dry-run")
    likely = [shlex.split(row.partition("(likely): ")[2]) for row in said.splitlines() if "(likely)" in row]
    assert (len(likely), len(command("imports"))) == (3, 2)
    assert "Say which file" in command("import", first, second, "--leave-out", 3)
    command("import", first, second, *(word for option in likely for word in option))
    assert column(command("cohorts"), "cohort")[-2:] == ["2031", "2032"]
