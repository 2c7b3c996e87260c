"""Removing an import or a cohort, and saying first what depends on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import cohorts, imports, lines, markers, selections, traits
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Event, Selection
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing import decisions, facts, samples
from workflows.importing.run import rehearsal


def remove_import(workspace: Workspace, import_id: int, *, confirmed: bool) -> list[str]:
    """What goes with it, in sentences. Unless `confirmed`, nothing is removed."""

    def remove(connection: Connection) -> list[str]:
        found = [
            each for each in imports.list_imports(connection, workspace.programme.id) if each.id == import_id
        ]
        if not found:
            raise UserError(f"Programme {workspace.programme.name} has no import number {import_id}.")
        said = lines.read_listings(connection, workspace.programme.id).get(import_id, [])
        touched = imports.cohorts_listed_by(connection, import_id)
        decided = touched if decisions.marks_in(said) else set()
        values = imports.value_count(connection, import_id)
        logs = {}
        for imported in filter(None, (selections.imported_selection(connection, each) for each in decided)):
            logs[imported.cohort_id] = imported, selections.read_events(connection, imported.id)
            selections.delete_selection(connection, imported.id)
        imports.delete_import(connection, import_id)
        _replay(workspace, connection, touched, logs, {listing.line_id for listing in said})
        own = [f"All that {found[0].file_name} brought goes; what other files say stands."]
        return own + [f"{counted(values, 'trait value')} will go."] * bool(values)

    return _run(workspace, remove, confirmed)


def remove_cohort(workspace: Workspace, cohort_id: int, *, confirmed: bool) -> list[str]:
    """What goes with it, in sentences. Unless `confirmed`, nothing is removed."""

    def remove(connection: Connection) -> list[str]:
        found = [
            each for each in cohorts.list_cohorts(connection, workspace.programme.id) if each.id == cohort_id
        ]
        if not found:
            raise UserError("That cohort has been removed already.")
        members = set(cohorts.read_cohort(connection, found[0]).line_ids.tolist())
        imports.delete_cohort(connection, cohort_id)
        _replay(workspace, connection, set(), {}, members)
        return []

    return _run(workspace, remove, confirmed)


@dataclass(frozen=True)
class _Holdings:
    cohorts: dict[int, CohortInfo]
    decisions: dict[int, tuple[Selection, int]]
    """Each selection by its id, with how many lines it has decided."""
    traits: set[str]
    genotyped: set[str]


def _run(workspace: Workspace, remove: Callable[[Connection], list[str]], confirmed: bool) -> list[str]:
    # Trying it out is the one sure way to know what the cascades take.
    with workspace.delete_data() if confirmed else rehearsal(workspace) as connection:
        before = _holdings(connection, workspace.programme.id)
        own = remove(connection)
        return own + _losses(before, _holdings(connection, workspace.programme.id))


def _replay(
    workspace: Workspace,
    connection: Connection,
    touched: set[int],
    logs: Mapping[int, tuple[Selection, list[Event]]],
    members: set[int],
) -> None:
    """Make the programme what the remaining imports say it is.

    `logs` are, by cohort, the imported selections that were deleted to be made again.
    """
    programme_id = workspace.programme.id
    by_import = lines.read_listings(connection, programme_id)
    remaining = [listing for listings in by_import.values() for listing in listings]
    facts.update_origins(
        connection, programme_id, (each for each in remaining if each.line_id in members), members
    )
    for cohort_id in touched:
        entry_ids = facts.redescribe(connection, cohort_id, remaining)
        if cohort_id in logs:
            decisions.record_again(workspace, connection, *logs[cohort_id], by_import, entry_ids)
    samples.link(connection, programme_id)
    lines.delete_unused_lines(connection, programme_id)
    imports.delete_unused_traits(connection, programme_id)


def _holdings(connection: Connection, programme_id: int) -> _Holdings:
    counts = imports.decision_counts(connection, programme_id)
    listed = lines.line_ids(connection, programme_id, listed=True)
    return _Holdings(
        cohorts={cohort.id: cohort for cohort in cohorts.list_cohorts(connection, programme_id)},
        decisions={
            each.id: (each, counts.get(each.id, 0))
            for each in selections.list_selections(connection, programme_id)
        },
        traits={trait.name for trait in traits.list_traits(connection, programme_id)},
        genotyped=listed.keys() & markers.genotyped_lines(connection, programme_id).values(),
    )


def _losses(before: _Holdings, after: _Holdings) -> list[str]:
    losses = []
    for cohort in before.cohorts.values():
        if cohort.id not in after.cohorts:
            losses.append(f"Cohort {cohort.name} will go, with its {counted(cohort.candidates, 'line')}.")
        elif (gone := cohort.candidates - after.cohorts[cohort.id].candidates) > 0:
            losses.append(f"Cohort {cohort.name} will lose {counted(gone, 'candidate')}.")
    history = []
    for key, (selection, count) in before.decisions.items():
        cohort = before.cohorts[selection.cohort_id]
        if gone := count - after.decisions.get(key, (selection, 0))[1]:
            whose = (
                "imported"
                if selection.import_id
                else f"made in {selection.name} by {selection.breeder or 'the programme'}"
            )
            losses.append(f"{counted(gone, 'decision')} on {cohort.name}, {whose}, will be lost.")
            history += [(cohort.year, cohort.id)] * bool(selection.finished_at)
    if later := [
        each.name for each in after.cohorts.values() if history and (each.year, each.id) > min(history)
    ]:
        losses.append(f"The ranking of {some(later)} will no longer learn from them.")
    if gone_traits := sorted(before.traits - after.traits):
        losses.append(f"No values of {some(gone_traits)} will be left.")
    if after.cohorts.keys() == before.cohorts.keys() and (bare := before.genotyped - after.genotyped):
        losses.append(f"{counted(len(bare), 'line')} will be left without markers. Their decisions stay.")
    return losses
