"""A programme whose names a spreadsheet, Markdown, HTML or a chart would take for something else."""

import numpy as np
import pandas as pd

from storage.queries.selections import Decision
from tests.work import Work
from workflows.importing import run
from workflows.selections import log

NAMES = ("=1+1", "007", "1E5", "A*B*C", "<b>x</b>")
ALL = " ".join(NAMES)
CHECK = "<b>x</b> A*B*C"
COHORTS = {2021: "2021", 2022: "2022 A*B*C", 2023: "2023 <b>x</b> A*B*C"}
SIZE = 40


def import_awkward(workspace, folder):
    """`NAMES` are traits, families, values of a text column, and lines of the last two of three cohorts."""
    random = np.random.default_rng(0)
    parts = []
    for year, cohort in COHORTS.items():
        names = [*NAMES * (year > 2021), *(f"L{year}-{number}" for number in range(SIZE))][:SIZE]
        values = pd.DataFrame(random.normal(50, 5, (SIZE + 1, len(NAMES))).round(1), columns=NAMES)
        values.iloc[: len(NAMES)] += 5
        kept = (values.sum(axis=1).rank(ascending=False) <= SIZE // 4).astype(int).tolist()
        facts = {
            "line": [*names, CHECK],
            "cohort": cohort,
            "family": [*np.resize(NAMES, SIZE), ""],
            "is_check": [0] * SIZE + [1],
            "selected": [*kept[:SIZE], ""] if year < 2023 else "",
            "class <b>x</b> A*B*C": np.resize([NAMES[0], *NAMES[3:]], SIZE + 1),
        }
        parts.append(pd.DataFrame(facts).join(values))
    lines = pd.concat(parts)
    everyone = lines.line.drop_duplicates()
    markers = pd.DataFrame(random.integers(0, 3, (len(everyone), 120)), everyone).add_prefix("m")
    lines.to_csv(folder / "lines.csv", index=False)
    markers.to_csv(folder / "markers.csv")
    run.import_files(workspace, [folder / "lines.csv", folder / "markers.csv"])


def import_awkward_plots(workspace, folder):
    """Plots of the lines that `import_awkward` has left in the folder, at three locations."""
    lines = pd.read_csv(folder / "lines.csv", dtype={"line": str, "family": str}).drop_duplicates("line")
    random, places = np.random.default_rng(1), np.arange(len(lines))
    trials = [
        lines[["line", "family", *NAMES]].assign(
            year=2023, location=location, row=places // 10, col=places % 10
        )
        for location in NAMES[2:]
    ]
    plots = pd.concat(trials, ignore_index=True)
    plots[list(NAMES)] += random.normal(0, 3, (len(plots), len(NAMES))).round(1)
    plots.to_csv(folder / "plots.csv", index=False)
    run.import_files(workspace, [folder / "plots.csv"])


def accept_awkward(workspace, verdict="accept", title=ALL, **settings):
    """A selection on the last cohort, in which each of `NAMES` is its line's note, tag and reason."""
    mine = Work(workspace, COHORTS[2023], title, **settings)
    marks = [Decision(mine.entry(name), verdict, name, name, [name]) for name in NAMES]
    log.mark(workspace, mine.selection, marks)
    return mine
