from collections import Counter

import numpy as np

from tests.databases import on_sqlite


@on_sqlite
def test_from_imported_accepts_to_the_next_cohort(command, tmp_path):
    sites = ["--site", "North", "--site", "South"]
    accepted = {row["line"] for row in command("export", "2022")}
    assert "Give --rows once" in command("design", "2022", *sites, *["--rows", 9] * 3)
    assert "rows would do" in command("design", "2022", "--design", "rcbd", *sites, "--rows", 2, "--cols", 3)
    plots = command(
        "design", "2022", "--design", "rcbd", *sites, "--cols", 7, "--first-plot", 1, "--first-plot", 501
    )
    assert list(plots[0])[:8] == ["plot_id", "env", "rep", "block", "row", "col", "line", "is_check"]
    assert Counter(row["line"] for row in plots if row["is_check"] == "0") == dict.fromkeys(accepted, 4)
    assert {row["env"]: row["plot"] for row in reversed(plots)} == {"North_2023": "1", "South_2023": "501"}
    assert command("design", "2022", "--design", "p-rep", *sites, "--dry-run") != plots
    book = command("export", "2022", "--format", "fieldbook")
    assert [{name: row[name] for name in plots[0]} for row in book] == plots
    command("design-files", "2022", tmp_path / "files")
    assert len(list((tmp_path / "files").iterdir())) == 5

    rng = np.random.default_rng(0)
    merit = {row["line"]: rng.normal(50, 2) for row in plots}
    rows = (f"{row['plot_id']},{merit[row['line']] + rng.normal():.2f}\n" for row in plots)
    (tmp_path / "harvest.csv").write_text("plot_id,grain\n" + "".join(rows))
    command("import", tmp_path / "harvest.csv")
    trials = command("trials", "--trait", "grain")
    assert [(row["env"], row["year"]) for row in trials] == [("North_2023", "2023"), ("South_2023", "2023")]
    assert "cannot be randomised again" in command("design", "2022", "--design", "rcbd", *sites)
    command("advance", "2022")
    carried = command("rank", "2023 Stage 2")
    assert max(accepted, key=merit.__getitem__) in [row["line"] for row in carried[:3]]
    command("harvest", "2022")
    assert {row["line"] for row in command("rank", "2023 Stage 2")} == accepted
