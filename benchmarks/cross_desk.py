"""From a key press on the desk for crosses to the new plan: storing, planning again and building the screen.

python -m benchmarks.cross_desk

The next card does not wait for this, since the browser has it already.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks.timing import cpu_seconds, print_table
from recommender.crossing.plans import STEPS
from storage.database import Database
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import LocalOwner, Workspace
from workflows.crossing.parents import accepted_names
from workflows.crossing.screen import cross_screen
from workflows.crossing.settings import start
from workflows.importing.demo import add_demo
from workflows.review.delivery import deliver

CROSSES, PRESSES = 40, 30


class _OpenPlan:
    def __init__(self, workspace: Workspace, cohort: CohortInfo) -> None:
        self._workspace, self._plan = workspace, start(workspace, cohort, crosses=CROSSES)

    def show(self) -> None:
        self.screen = cross_screen(self._workspace, self._plan)

    def send(self, kind: str, **parts: Any) -> None:
        message = {"id": uuid4().hex, "kind": kind, "seen": self.screen["seen"], **parts}
        if not deliver(self._workspace, self._plan, [message]).stored:
            raise SystemExit(f"The desk refused {message}.")
        self.screen = cross_screen(self._workspace, self._plan)

    def decide(self, verdict: str) -> None:
        on_card, upcoming = (each.split("\t") for each in self.screen["queue"][:2])
        self.send("mark", crosses=[on_card], verdict=verdict, upcoming=upcoming)


def _waits(plan: _OpenPlan) -> Iterator[float]:
    """In CPU milliseconds."""
    yield 1000 * cpu_seconds(plan.show)
    verdicts = ["accept", "reject", "reject"] * (PRESSES // 3)
    presses = [1000 * cpu_seconds(partial(plan.decide, verdict)) for verdict in verdicts]
    yield from (median(presses), max(presses))
    yield 1000 * max(cpu_seconds(partial(plan.send, "planning", diversity=step)) for step in range(STEPS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = add_demo(Database(Path(folder) / "demo.sqlite"), LocalOwner())
        *_, decided, undecided = list_cohorts(workspace)
        parents = {
            len(accepted_names(workspace, decided)): decided,
            len(load_cohort(workspace, undecided.id).names): undecided,
        }
        header = ["Parents", "First plan, ms", "Key, median ms", "Key, slowest ms", "Control, slowest ms"]
        print_table(header, ([size, *_waits(_OpenPlan(workspace, each))] for size, each in parents.items()))
        workspace.database.close()


if __name__ == "__main__":
    main()
