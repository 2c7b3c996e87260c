"""Each command in a process of its own, start-up included."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Timer
from time import perf_counter

from benchmarks.everything.inputs import TRAIT, Inputs
from benchmarks.everything.results import Timed
from tests.needs import ROOT

PATIENCE_SECONDS = 180
_OF_PLOTS = ("trials", "means", "gain", "predict", "validate")
# Linux hands a child its parent's peak memory, so a small process stands in between.
_STOPWATCH = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
open(sys.argv[1], "w").write(f"{used.ru_maxrss} {used.ru_utime + used.ru_stime}")
sys.exit(code)
"""


def run(
    database: Path, *arguments: object, checkout: Path = ROOT, patience: float = PATIENCE_SECONDS
) -> tuple[Timed, str]:
    """The timing, and what the command printed."""
    with tempfile.NamedTemporaryFile("r") as peak:
        command = [sys.executable, "-Sc", _STOPWATCH, peak.name, sys.executable, "-m", "breeders_eye"]
        start = perf_counter()
        process = subprocess.Popen(
            [*command, *map(str, arguments)],
            env=os.environ | {"BREEDERS_EYE_DATABASE": str(database), "PYTHONPATH": str(checkout)},
            cwd=checkout,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        limit = Timer(patience, os.killpg, (process.pid, 9))
        limit.start()
        printed, said = process.communicate()
        seconds = perf_counter() - start
        limit.cancel()
        kilobytes, cpu = map(float, peak.read().split() or "00")
    if process.returncode < 0:
        return Timed(seconds, remark="stopped"), printed
    if process.returncode:
        if "Traceback" in said:
            raise RuntimeError(said)
        print(said.strip(), file=sys.stderr)
    return Timed(seconds, kilobytes / 1e6, "refused" if process.returncode else "", cpu), printed


def time_imports(database: Path, inputs: Inputs) -> Iterator[tuple[str, Timed]]:
    """Leaves the programme imported."""
    yield "`--help`", run(database, "--help")[0]
    yield "`import` lines", run(database, "import", inputs.lines)[0]
    for name, write in inputs.other_formats.items():
        with tempfile.TemporaryDirectory() as folder:
            path = write()
            yield f"`import` markers, {name}", run(Path(shutil.copy(database, folder)), "import", path)[0]
            path.unlink()
    yield "`import` markers, numeric", run(database, "import", inputs.markers)[0]
    if inputs.plots:
        yield "`import` plots", run(database, "import", inputs.plots)[0]


def time_commands(database: Path, inputs: Inputs, models: Iterable[str]) -> Iterator[tuple[str, Timed]]:
    *_, decided, cohort = inputs.cohorts
    for model in models:
        timed, printed = run(database, "rank", cohort, "--model", model)
        if printed:
            best = printed.splitlines()[1].split(",")[0]
        yield f"`rank --model {model}`", timed
    folder = database.parent
    commands: dict[str, list[object]] = {
        "`rank` again": ["rank", cohort],
        "`decide`": ["decide", cohort, best, "reject"],
        "`undo`": ["undo", cohort],
        "`decide` again": ["decide", cohort, best, "accept"],
        "`rank` after a decision": ["rank", cohort],
        "`second-look`": ["second-look", cohort],
        "`learnt`": ["learnt", cohort],
        "`export --all`": ["export", cohort, "--all"],
        "`export` workbook": ["export", cohort, "-o", folder / "list.xlsx"],
        "`export` report": ["export", cohort, "-o", folder / "list.html"],
        **{
            f"`export` {kind}": ["export", cohort, "--format", kind] for kind in ("log", "names", "fieldbook")
        },
        "`replay`": ["replay", decided],
        "`evaluate`": ["evaluate"],
        **({f"`{name}`": [name, "--trait", TRAIT] for name in _OF_PLOTS if inputs.plots}),
        "`crosses`": ["crosses", decided],
        "`plan-crosses`": ["plan-crosses", decided, "--crosses", 5],
        **{
            f"`design --design {kind}`": [
                "design",
                decided,
                "--design",
                kind,
                "--site",
                f"{kind} 1",
                "--site",
                f"{kind} 2",
            ]
            for kind in ("alpha", "p-rep")
        },
        "`backup`": ["backup"],
        "`archive`": ["archive", folder / "programme.zip"],
    }
    for label, arguments in commands.items():
        yield label, run(database, *arguments)[0]
