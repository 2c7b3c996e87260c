"""The analysis of real programmes: its cost, and whether one year's reliability holds in the next.

python -m benchmarks.trial_programmes
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from benchmarks.programmes import SHARED
from benchmarks.timing import cpu_seconds, print_table
from breeders_eye.options import open_workspace
from workflows.catalogue.pedigree import load_pedigree
from workflows.catalogue.trials import trial_data
from workflows.trials.analysis import stored_results, trial_results_of
from workflows.trials.choosing import choose

PROGRAMMES = {"soynam": [(2012, 2013)], "maize": [(2014, 2015), (2015, 2016)]}


def command(database: Path, *words: object) -> tuple[float, float]:
    """CPU seconds, and the most megabytes at any time, of the command and its workers together."""
    line = [sys.executable, "-m", "breeders_eye", *map(str, words), "--database", str(database)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    most, seconds = 0, {}
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            most = max(most, sum(each.memory_info().rss for each in family))
            seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"Failed: {' '.join(line)}")
    return sum(seconds.values()), most / 1e6


def costs(folder: Path) -> Iterator[list[object]]:
    for name in PROGRAMMES:
        database = folder / f"{name}.db"
        command(database, "import", SHARED / "trials" / name / "plots.csv.gz")
        seconds, megabytes = command(database, "means", "--trait", "yield")
        workspace = open_workspace(str(database), None)
        reading = cpu_seconds(lambda w=workspace: (trial_data(w), load_pedigree(w)))
        opening = cpu_seconds(lambda w=workspace: stored_results(w, choose(w, "yield")))
        yield [name, seconds, megabytes, reading, opening]


def next_year(folder: Path) -> Iterator[list[object]]:
    """The second year's own error is divided out. What a line does in one year only is not."""
    for name, pairs in PROGRAMMES.items():
        workspace = open_workspace(str(folder / f"{name}.db"), None)
        for years in pairs:
            first, second = (
                trial_results_of(workspace, choose(workspace, "yield", years=[y])).lines for y in years
            )
            both = first.join(second.add_suffix("_next"), how="inner").query("~is_check")
            found = both["blup"].corr(both["blup_next"])
            promised, later = np.sqrt(both[["reliability", "reliability_next"]].mean())
            plain = both["blue"].corr(both["blup_next"])
            yield [
                f"{name}, {years[0]} to {years[1]}",
                f"{len(both):,}",
                plain,
                found,
                promised,
                found / later,
            ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Programme", "First run, s", "Memory, MB", "Reading plots, s", "Opening stored results, s"]
        print_table(header, costs(Path(scratch)))
        header = ["Years", "Lines", "BLUE's r", "BLUP's r", "Accuracy in its year", "Realised in the next"]
        print_table(header, next_year(Path(scratch)))
