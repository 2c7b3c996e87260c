"""Carrying a selection's accepted lines into the next stage's cohort."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import cohorts
from storage.queries.carries import CarriedLine, add_carry, read_carried
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Destination, Selection
from workflows.catalogue.cohorts import cohort_named, cohort_with_id, list_cohorts, load_cohort, year_in
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.job import Options, importing
from workflows.importing.removal import remove_import_in
from workflows.importing.report import Report
from workflows.importing.writing import add_lines
from workflows.selections import lists, log, verdicts
from workflows.selections.state import State

AWAITING_RESULTS = "Import the results when they come."


@dataclass(frozen=True)
class NextStage:
    cohort: str
    stage: str
    """Of a new cohort. One that exists keeps its own."""


def suggest(
    workspace: Workspace, cohort: CohortInfo, stage: str | None = None, name: str | None = None
) -> NextStage:
    """Unless given: where this cohort's lines went before, or its stage's in earlier years, or the next."""
    known = list_cohorts(workspace)
    with workspace.read() as connection:
        went_to = [cohort_with_id(known, each.cohort_id) for each in read_carried(connection, cohort.id)]
    onward = [each for each in went_to if each.stage != cohort.stage]
    if onward and not (stage or name):
        return NextStage(onward[-1].name, onward[-1].stage or "")
    existing = cohort_named(known, name or "")
    if stage and existing and stage.strip().casefold() != (existing.stage or "").casefold():
        raise UserError(
            f"Cohort {existing.name} is at stage {existing.stage or 'none'}. Leave the stage out."
        )
    stage = stage or _usual_successor(workspace, cohort)
    if not stage:
        now = cohort.stage or "Stage 1"
        stage = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 1), now)
        stage = f"{now} 2" if stage == now else stage
    year = year_in(cohort.name)
    return NextStage(name or f"{year + 1 if year else cohort.name} {stage}", stage)


def retest_cohort(known: Sequence[CohortInfo], cohort: CohortInfo) -> str:
    """Where lines are tested again: next year's cohort at the same stage, which may be new."""
    for each in known:
        if (each.year, each.stage) == (cohort.year + 1, cohort.stage):
            return each.name
    year = year_in(cohort.name)
    name = cohort.name.replace(str(year), str(cohort.year + 1)) if year else cohort.name
    while cohort_named(known, name):
        name += " retest"
    return name


def carry(workspace: Workspace, selection: Selection, to: NextStage, *, with_checks: bool = True) -> str:
    """Send the accepted lines to their destinations and finish the selection. Returns what was done.

    This takes the place of what the list, or those that a meeting settled into it, carried before.
    """
    with workspace.change_data() as connection:
        log.lock_cohort(workspace, connection, selection.cohort_id)
        writer = log.Writer(workspace, connection, selection.id)
        cohort, state = load_cohort(workspace, selection.cohort_id), writer.state
        here, states = cohort.info, lists.selections_of(workspace, selection.cohort_id)
        final = lists.list_among(states, workspace.user)
        if final and final.joins and selection.id in superseded(final, states) - {final.selection.id}:
            raise UserError(
                f"{final.selection.name} has taken the place of {selection.name}. Carry that list."
            )
        before = carried_before(connection, state, states)
        onward, again, parents = (_lines(cohort, state, each) for each in Destination)
        if not (onward or again or before):
            raise UserError("No line has been accepted for another trial, so there is nothing to carry on.")
        checks = cohort.line_ids[cohort.is_check].tolist() if with_checks else []
        sent: dict[int, list[int]] = {}

        def send(name: str, lines: list[int], checks: list[int], year: int, stage: str | None) -> int:
            report = Report(f"Accepted in {here.name} · {selection.name}", "lines")
            with importing(workspace, connection, report, Options(year=year, stage=stage)) as job:
                there, _ = add_lines(job, name, lines, checks)
                add_carry(connection, job.import_id, selection)
            return there.id

        def known() -> list[CohortInfo]:
            return cohorts.list_cohorts(connection, workspace.programme.id)

        if onward:
            sent[send(to.cohort, onward, checks, *_place(known(), here, to))] = onward
        if again:
            there = send(retest_cohort(known(), here), again, checks, here.year + 1, here.stage)
            sent[there] = [*sent.get(there, ()), *again]
        dropped = [
            each for each in before if not each.is_check and each.line_id not in sent.get(each.cohort_id, ())
        ]
        # Taking a line out of a cohort would take the decisions on it too.
        for info in known():
            if begun := [each.line_id for each in dropped if each.cohort_id == info.id and each.marked]:
                send(info.name, begun, [], info.year, info.stage)
        names = {each.id: each.name for each in known()}
        # Last, so that a line which is carried again keeps its entry.
        for import_id in sorted({each.import_id for each in before}):
            remove_import_in(workspace, connection, import_id)
        if not state.finished:
            writer.finish()
        said = [
            _arrived(cohort_with_id(known(), there), len(lines), len(checks), retested=lines == again)
            for there, lines in sent.items()
        ]
        said += _withdrawn(connection, dropped, names)
    if parents:
        said.append(f"Kept as parents, and not carried: {counted(len(parents), 'line')}.")
    return " ".join([*said, *[AWAITING_RESULTS] * bool(sent)])


def out_of_date(workspace: Workspace, cohort: CohortData, state: State) -> str:
    """Sentences on how the list differs from what was carried on. Nothing if it does not, or nothing was."""
    states, known = lists.selections_of(workspace, cohort.info.id), list_cohorts(workspace)
    with workspace.read() as connection:
        before = [each for each in carried_before(connection, state, states) if not each.is_check]
    if not before:
        return ""
    onward, again, _ = (set(_lines(cohort, state, each)) for each in Destination)
    wanted, carried = onward | again, {each.line_id for each in before}
    retest = cohort_named(known, retest_cohort(known, cohort.info))
    retested = {each.line_id for each in before if retest and each.cohort_id == retest.id}
    advanced = {each.line_id for each in before if not retest or each.cohort_id != retest.id}
    # Where nothing went elsewhere, the breeder may have named the cohort for retesting as the next stage.
    moved = (again & carried) - retested | ((onward & retested) - advanced if advanced else set())
    names = dict(zip(cohort.line_ids.tolist(), cohort.names, strict=True))
    found = {
        "Carried on earlier, but no longer in this list": [
            each.name for each in before if not (each.marked or each.line_id in wanted)
        ],
        "In this list, but not carried on yet": sorted(names[each] for each in wanted - carried),
        "Carried to another destination than they now have": sorted(names[each] for each in moved),
    }
    said = [f"{what}: {some(lines)}." for what, lines in found.items() if lines]
    return " ".join([*said, "Carry the list again to bring the next trials up to date."]) if said else ""


def _lines(cohort: CohortData, state: State, *destinations: Destination) -> list[int]:
    lines: list[int] = cohort.line_ids[verdicts.accepted_rows(cohort, state, *destinations)].tolist()
    return lines


def superseded(state: State, states: Sequence[State]) -> set[int]:
    """The ids of this list and of those that it stands for. A breeder's other segments are not among them."""
    found = {state.selection.id, *state.joins}
    for other in states:
        ours = other.selection.breeder is None and other.selection.id < state.selection.id
        if (state.joins and ours) or (state.follows_files and other.selection.import_id):
            found |= superseded(other, states) if other.joins else {other.selection.id}
    return found


def carried_before(connection: Connection, state: State, states: Sequence[State]) -> list[CarriedLine]:
    ours = {None, *superseded(state, states)}
    return [each for each in read_carried(connection, state.selection.cohort_id) if each.selection_id in ours]


def _place(known: Sequence[CohortInfo], here: CohortInfo, to: NextStage) -> tuple[int, str | None]:
    """The year and the stage of the next cohort."""
    existing = cohort_named(known, to.cohort)
    year = existing.year if existing else year_in(to.cohort) or here.year + 1
    if (year, existing.id if existing else here.id + 1) <= (here.year, here.id):
        raise UserError(f"{to.cohort} does not come after {here.name}. Name a later cohort.")
    # Stages are judged by different standards, so one must not train as the other's history.
    if not existing and to.stage.strip().casefold() in ("", (here.stage or "").casefold()):
        raise UserError(f"Give {to.cohort} a stage that differs from that of {here.name}.")
    return year, existing.stage if existing else to.stage


def _arrived(there: CohortInfo, lines: int, checks: int, *, retested: bool) -> str:
    more = f", which also holds {there.candidates - lines:,} from before" if there.candidates > lines else ""
    start = "To be tested again, carried" if retested else "Carried"
    return f"{start} {counted(lines, 'line')} and {counted(checks, 'check')} into cohort {there.name}{more}."


def _withdrawn(connection: Connection, dropped: Sequence[CarriedLine], names: dict[int, str]) -> list[str]:
    said = []
    for there in dict.fromkeys(each.cohort_id for each in dropped):
        left = cohorts.entry_ids(connection, there)
        for stays, sentence in (
            (False, "Taken out of {} again: {}."),
            (True, "Left in {} all the same, since a file or a decision there names them: {}."),
        ):
            if lines := [
                each.name for each in dropped if each.cohort_id == there and (each.line_id in left) == stays
            ]:
                said.append(sentence.format(names[there], some(lines)))
    return said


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
