"""Carrying a selection's accepted lines into the next stage's cohort."""

import re
from dataclasses import dataclass

from recommender.errors import UserError
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Destination, Selection
from workflows.catalogue.cohorts import cohort_named, list_cohorts, load_cohort, year_in
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.job import Options, Unchanged, importing
from workflows.importing.report import Report
from workflows.importing.writing import add_lines
from workflows.selections import log, verdicts


@dataclass(frozen=True)
class NextStage:
    cohort: str
    stage: str
    """Of a new cohort. One that exists keeps its own."""


def suggest(workspace: Workspace, cohort: CohortInfo, stage: str | None = None) -> NextStage:
    """Unless given, the stage that this one's lines went to in earlier years, or else the next by number."""
    stage = stage or _usual_successor(workspace, cohort)
    if not stage:
        now = cohort.stage or "Stage 1"
        stage = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 1), now)
        stage = f"{now} 2" if stage == now else stage
    year = year_in(cohort.name)
    return NextStage(f"{year + 1 if year else cohort.name} {stage}", stage)


def carry(workspace: Workspace, selection: Selection, to: NextStage, *, with_checks: bool = True) -> str:
    """Put the accepted lines in that cohort and finish the selection. Returns what was done."""
    cohort, state = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
    here = cohort.info
    lines, again, parents = (
        cohort.line_ids[verdicts.accepted_rows(cohort, state, each)].tolist() for each in Destination
    )
    if not (lines or again):
        raise UserError("No line has been accepted for another trial, so there is nothing to carry on.")
    existing = cohort_named(list_cohorts(workspace), to.cohort)
    year = existing.year if existing else year_in(to.cohort) or here.year + 1
    if (year, existing.id if existing else here.id + 1) <= (here.year, here.id):
        raise UserError(f"{to.cohort} does not come after {here.name}. Name a later cohort.")
    # Stages are judged by different standards, so one must not train as the other's history.
    if not existing and to.stage.strip().casefold() in ("", (here.stage or "").casefold()):
        raise UserError(f"Give {to.cohort} a stage that differs from that of {here.name}.")
    checks = cohort.line_ids[cohort.is_check].tolist() if with_checks else []
    source = f"Accepted in {here.name} · {selection.name}"
    stage = None if existing else to.stage
    said = []
    if lines:
        made = _add_lines(workspace, to.cohort, lines, source=source, checks=checks, year=year, stage=stage)
        said.append(_carried(load_cohort(workspace, made), lines, checks))
    if again:
        name = retest_cohort(workspace, here)
        made = _add_lines(
            workspace, name, again, source=source, checks=checks, year=here.year + 1, stage=here.stage
        )
        said.append(f"To be tested again: {_carried(load_cohort(workspace, made), again, checks)}")
    if parents:
        said.append(f"Kept as parents, and not carried: {counted(len(parents), 'line')}.")
    if not state.finished:
        log.finish(workspace, selection)
    return " ".join([*said, "Import the results into each cohort when they come."])


def retest_cohort(workspace: Workspace, cohort: CohortInfo) -> str:
    """Where lines are tested again: next year's cohort at the same stage, which may be new."""
    known = list_cohorts(workspace)
    for each in known:
        if (each.year, each.stage) == (cohort.year + 1, cohort.stage):
            return each.name
    year = year_in(cohort.name)
    name = cohort.name.replace(str(year), str(year + 1)) if year else cohort.name
    while cohort_named(known, name):
        name += " retest"
    return name


def _carried(there: CohortData, lines: list[int], checks: list[int]) -> str:
    others = len(set(there.line_ids[~there.is_check].tolist()) - set(lines))
    return (
        f"Carried {counted(len(lines), 'line')} and {counted(len(checks), 'check')} into cohort "
        f"{there.info.name}{f', which also holds {others:,} from before' if others else ''}."
    )


def _usual_successor(workspace: Workspace, cohort: CohortInfo) -> str | None:
    known = list_cohorts(workspace)
    for earlier in reversed([each for each in known if each.stage == cohort.stage]):
        for later in known[known.index(earlier) + 1 :]:
            if later.stage not in (None, cohort.stage) and later.year <= earlier.year + 1:
                first, second = (load_cohort(workspace, each.id) for each in (earlier, later))
                came = set(first.line_ids.tolist()) & set(second.line_ids[~second.is_check].tolist())
                if 2 * len(came) > later.candidates:
                    return later.stage
    return None


def _add_lines(
    workspace: Workspace,
    name: str,
    lines: list[int],
    *,
    source: str,
    checks: list[int],
    year: int,
    stage: str | None,
) -> int:
    report, options = Report(source, "lines"), Options(year=year, stage=stage)
    with workspace.change_data() as connection, importing(workspace, connection, report, options) as job:
        cohort, changed = add_lines(job, name, lines, checks)
        if not changed:
            raise Unchanged
    return cohort.id
