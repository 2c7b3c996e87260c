"""The commands that predict and plan crosses."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest


def test_every_pair_of_accepted_lines_has_a_row_for_each_trait(command):
    accepted = command("export", "2022")
    rows = command("crosses", "2022", "--progeny", "ril")
    assert ",".join(rows[0]).startswith("female,male,trait,mean,sd,usefulness,coancestry,share_accepted")
    assert len(rows) == 5 * len(accepted) * (len(accepted) - 1) // 2
    values = {each["line"]: each for each in accepted}
    for row in rows:
        parents = [float(values[row[side]][row["trait"]]) for side in ("female", "male")]
        assert float(row["mean"]) == pytest.approx(np.mean(parents))
        assert abs(float(row["usefulness"]) - float(row["mean"])) == pytest.approx(
            1.755 * float(row["sd"]), 1e-3
        )
    assert "Too few parents" in command("crosses", "2023")
    assert "no line named Nobody" in command("crosses", "2022", "--male", "Nobody")


def test_names_are_printed_verbatim(command, upload):
    upload("odd.csv", 'line,cohort,Height\n"a, ""b""",2030,1\n=小麦,2030,3\n')
    (row,) = command("crosses", "2030", "--all")
    assert (row["female"], row["male"], float(row["mean"])) == ("=小麦", 'a, "b"', 2)


def test_a_plan_is_stored_only_when_accepted_and_is_then_left_out(command, tmp_path):
    asked = "plan-crosses", "2022", "--crosses", 5, "--max-per-parent", 2

    def pairs(rows):
        return {(row["female"], row["male"]) for row in rows}

    plan = pairs(command(*asked))
    assert len(plan) == 5
    assert max(Counter(name for pair in plan for name in pair).values()) <= 2
    assert "no cross plan yet" in command("crossing-list", "2022")
    assert pairs(command(*asked, "--accept")) == plan == pairs(command("crossing-list", "2022"))
    assert pairs(command(*asked)).isdisjoint(plan)
    command("crossing-list", "2022", "-o", tmp_path / "list.xlsx")
    assert len(pd.read_excel(tmp_path / "list.xlsx", engine="openpyxl")) == 5
    assert len(command("plan-crosses", "2023", "--crosses", 3)) == 3
