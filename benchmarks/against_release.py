"""The longest waits, in another checkout and in this one, in one run.

Usage: python -m benchmarks.against_release FOLDER [CASE...] [--without CASE]; see `--help`.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from benchmarks.everything.commands import run
from benchmarks.everything.inputs import Inputs, write_inputs
from benchmarks.everything.results import Timed
from benchmarks.everything.screens import Timings, season_in_browser
from benchmarks.programmes import SHARED
from benchmarks.timing import print_table
from tests.browser.server import Server, launched_chromium
from tests.needs import ROOT

SEED = 2027
PATIENCE_SECONDS = 900
"""Release 0.1.0's `validate` takes 84 CPU seconds, and the machine may be busy."""


@dataclass(frozen=True)
class Side:
    """One checkout, with an empty folder of its own."""

    checkout: Path
    folder: Path
    inputs: Path
    """A folder that both sides share."""

    def run(self, *arguments: object) -> Timed:
        return self.ask(*arguments)[0]

    def ask(self, *arguments: object) -> tuple[Timed, list[str]]:
        """The timing, and the first cell of each printed row."""
        database = self.folder / "programme.sqlite"
        timed, printed = run(database, *arguments, checkout=self.checkout, patience=PATIENCE_SECONDS)
        if timed.remark:
            raise SystemExit(f"{arguments[0]} was {timed.remark} in {self.checkout}.")
        return timed, [row.split(",")[0] for row in printed.splitlines()[1:]]


@cache
def _large(folder: Path) -> Inputs:
    return write_inputs("lines", folder, SEED)


def ranking(side: Side) -> Timings:
    inputs = _large(side.inputs)
    cohort = inputs.cohorts[-1]
    yield "`import` 47,000 lines and their markers", side.run("import", inputs.lines, inputs.markers)
    first, lines = side.ask("rank", cohort)
    yield "First `rank`, 47,000 lines", first
    yield "Second `rank`", side.run("rank", cohort)
    side.run("decide", cohort, lines[0], "reject")
    yield "`rank` after a decision", side.run("rank", cohort)


def browser(side: Side) -> Timings:
    server = Server(
        side.folder / "app.sqlite", folder=side.checkout, environment={"PYTHONPATH": str(side.checkout)}
    )
    with launched_chromium() as chromium, season_in_browser(chromium, server, _large(side.inputs)) as season:
        for part in (season.importing, season.starting, season.restarting):
            yield from ((f"Browser, 47,000 lines: {label.lower()}", timed) for label, timed in part())


def imports(side: Side) -> Timings:
    """Seasons of three small files each."""
    files = _seasons(side.inputs)
    for place, earlier, timed in (("10th", files[:9], files[9:12]), ("200th", files[12:198], files[198:])):
        for start in range(0, len(earlier), 48):
            side.run("import", *earlier[start : start + 48])
        for path in timed:
            yield f"About the {place} `import`: {path.stem.split('-')[0]}", side.run("import", path)


@cache
def _seasons(folder: Path, seasons: int = 67, size: int = 70) -> list[Path]:
    random, files = np.random.default_rng(SEED), []
    markers = [f"SNP{number}" for number in range(200)]
    for year in range(1960, 1960 + seasons):
        names = [f"L{year}-{number:03}" for number in range(size)]
        lines = {"line": names, "cohort": year, "family": [f"F{year}-{at % 10}" for at in range(size)]}
        lines |= {"yield": random.normal(size=size).round(2), "selected": (random.random(size) < 0.15) * 1}
        sown = [*names, "Check A", "Check B"]
        plots = {"line": sown * 2, "location": "Hill", "year": year, "rep": np.repeat([1, 2], len(sown))}
        plots |= {"yield": random.normal(60, 5, 2 * len(sown)).round(1)}
        calls = pd.DataFrame(2 * (random.random((size, 200)) < np.linspace(0.1, 0.5, 200)), names, markers)
        tables = {"lines": lines, "plots": plots, "markers": calls.reset_index(names="line")}
        for kind, table in tables.items():
            files.append(folder / f"{kind}-{year}.csv")
            pd.DataFrame(table).to_csv(files[-1], index=False)
    return files


def plots(side: Side) -> Timings:
    yield "`import` SoyNAM's plots", side.run("import", SHARED / "trials" / "soynam" / "plots.csv.gz")


def rows(side: Side) -> Timings:
    yield "`inspect` 100,000 rows", side.run("inspect", _sheet(side.inputs, 100_000, 5))


def traits(side: Side) -> Timings:
    side.run("import", _sheet(side.inputs, 180, 300))
    for at in range(120, 124):
        side.run("decide", 2025, f"L{at}", "reject" if at % 2 else "accept")
    yield "`rank`, 300 traits on 60 lines", side.run("rank", 2025)
    yield "`second-look`, 300 traits on 60 lines", side.run("second-look", 2025)
    yield "Of which start-up (`cohorts`)", side.run("cohorts")


@cache
def _sheet(folder: Path, lines: int, count: int) -> Path:
    """Three cohorts, of which the last waits."""
    values = np.random.default_rng(SEED).normal(size=(lines, count)).round(3)
    years = 2023 + np.arange(lines) * 3 // lines
    selected = np.where(years == 2025, "", np.where(values[:, :3].sum(axis=1) > 1.5, "1", "0"))
    table = pd.DataFrame({"line": [f"L{at}" for at in range(lines)], "cohort": years, "selected": selected})
    path = folder / f"sheet-{count}.csv"
    table.join(pd.DataFrame(values).add_prefix("Trait ")).to_csv(path, index=False)
    return path


def prediction(side: Side) -> Timings:
    side.run("import", *(SHARED / "trials" / "soynam" / f"{name}.csv.gz" for name in ("plots", "markers")))
    yield "First `predict`, SoyNAM's yield", side.run("predict", "--trait", "yield")
    yield "Second `predict`", side.run("predict", "--trait", "yield")
    yield "Then `validate`", side.run("validate", "--trait", "yield")


def evaluation(side: Side) -> Timings:
    wheat = SHARED / "decisions" / "simulated_wheat"
    side.run("import", wheat / "lines.csv", wheat / "markers.csv.gz")
    yield "Quick `evaluate`, simulated wheat", side.run("evaluate")


CASES: dict[str, Callable[[Side], Timings]] = {
    case.__name__: case for case in (ranking, browser, imports, plots, rows, traits, prediction, evaluation)
}


def compared(other: Path, names: list[str]) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as shared:
        for name in names:
            sides = []
            for checkout in (other.resolve(), ROOT):
                with tempfile.TemporaryDirectory() as own:
                    sides.append(dict(CASES[name](Side(checkout, Path(own), Path(shared)))))
            for label, before in sides[0].items():
                after = sides[1][label]
                wall = [before.seconds, after.seconds, f"{before.seconds / after.seconds:.1f}x"]
                cpu = [before.cpu, after.cpu, f"{before.cpu / after.cpu:.1f}x"]
                yield [label, *wall, *cpu, before.gigabytes, after.gigabytes]


def main(
    folder: Annotated[Path, typer.Argument(help="The other checkout.", exists=True, file_okay=False)],
    cases: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(CASES)}.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="A case to leave out. Repeatable.")] = None,
) -> None:
    cases, without = cases or list(CASES), without or []
    if unknown := {*cases, *without} - CASES.keys():
        raise typer.BadParameter(f"There is no case {', '.join(unknown)}. Choose from {', '.join(CASES)}.")
    header = ["Wait", "Before, s", "After, s", "Faster", "CPU before, s", "CPU after, s", "Less CPU"]
    wanted = [name for name in cases if name not in without]
    print_table([*header, "Peak before, GB", "Peak after, GB"], compared(folder, wanted))


if __name__ == "__main__":
    typer.run(main)
