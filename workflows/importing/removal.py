"""Removing an import or a cohort, and saying first what depends on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import (
    cohorts,
    designs,
    imports,
    lines,
    markers,
    prediction_runs,
    selections,
    traits,
    trials,
)
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Listing
from storage.queries.selections import Selection, Subject
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.corrections import follow_labels, following_namesakes
from workflows.importing.lines import decisions
from workflows.importing.rederiving import rederive


def remove_import(workspace: Workspace, import_id: int, *, confirmed: bool) -> list[str]:
    """What goes with it, in sentences. Unless `confirmed`, nothing is removed."""

    def remove(connection: Connection) -> list[str]:
        known = {each.id: each for each in imports.list_imports(connection, workspace.programme.id)}
        if import_id not in known:
            raise UserError(f"Programme {workspace.programme.name} has no import number {import_id}.")
        said = [f"All that {known[import_id].file_name} brought goes; what other imports say stands."]
        if values := traits.value_count(connection, import_id):
            said.append(f"{counted(values, 'trait value')} will go.")
        if runs := [
            f"{run} ({known[run].file_name})" for run in prediction_runs.runs_using(connection, import_id)
        ]:
            said.append(
                f"It was used for the values of import {some(runs)}. Those stay until you predict again or "
                "remove them too."
            )
        if known[import_id].kind in (designs.DESIGN, designs.REPLACED_DESIGN):
            files = some(known[each].file_name for each in designs.harvests_of(connection, import_id))
            said.append(
                f"Only this design says which lines the values of {files} are of. They will be lost."
                if files
                else "If it has been sown, its plot ids will no longer say which line grew where."
            )
        remove_import_in(workspace, connection, import_id)
        return said

    return _run(workspace, remove, confirmed)


def remove_import_in(workspace: Workspace, connection: Connection, import_id: int) -> None:
    """Within a change of data."""
    with _removing(workspace, connection, lines.listings_of_import_lines(connection, import_id)):
        imports.delete_import(connection, import_id)


def remove_cohort(workspace: Workspace, cohort_id: int, *, confirmed: bool) -> list[str]:
    """What goes with it, in sentences. Unless `confirmed`, nothing is removed."""

    def remove(connection: Connection) -> list[str]:
        if cohort_id not in (each.id for each in cohorts.list_cohorts(connection, workspace.programme.id)):
            raise UserError("That cohort has been removed already.")
        with _removing(workspace, connection, lines.listings_of_cohort_lines(connection, cohort_id)):
            traits.delete_trait_listings(connection, traits.trait_listings_of_cohort(connection, cohort_id))
            imports.delete_cohort(connection, cohort_id)
        return []

    return _run(workspace, remove, confirmed)


@dataclass(frozen=True)
class _Holdings:
    cohorts: dict[int, CohortInfo]
    decisions: dict[int, tuple[Selection, int]]
    """Each selection by its id, with how many lines or crosses it has decided."""
    traits: set[str]
    genotyped: set[str]
    plots: int


def _run(workspace: Workspace, remove: Callable[[Connection], list[str]], confirmed: bool) -> list[str]:
    # Trying it out is the one sure way to know what the cascades take.
    with workspace.delete_data() if confirmed else workspace.rehearse() as connection:
        before = _holdings(connection, workspace.programme.id)
        own = remove(connection)
        return own + _losses(before, _holdings(connection, workspace.programme.id))


@contextmanager
def _removing(workspace: Workspace, connection: Connection, about: list[Listing]) -> Iterator[None]:
    """Around the deletion of something that named lines. `about` is all that is said of those lines."""
    programme_id = workspace.programme.id
    columns = traits.read_trait_listings(connection, programme_id)
    stored = cohorts.read_entries(connection, programme_id)
    # The files' decisions are recorded again afterwards, from what is left.
    logs = {}
    for cohort_id in {
        stored[each.entry_id].cohort_id for each in about if each.entry_id and "decision" in each.facts
    }:
        if imported := selections.imported_selection(connection, cohort_id):
            logs[cohort_id] = imported, selections.read_events(connection, imported.id)
            selections.delete_selection(connection, imported.id)
    with following_namesakes(workspace, connection):
        yield
    by_import: dict[int, list[Listing]] = {}
    for listing in rederive(connection, programme_id, {each.name for each in about}):
        by_import.setdefault(listing.import_id, []).append(listing)
    for cohort_id, log in logs.items():
        entry_ids = set(cohorts.entry_ids(connection, cohort_id).values())
        decisions.record_again(workspace, connection, *log, by_import, entry_ids)
    follow_labels(workspace, connection, columns, traits.read_trait_listings(connection, programme_id))


def _holdings(connection: Connection, programme_id: int) -> _Holdings:
    counts = imports.decision_counts(connection, programme_id)
    listed = lines.line_ids(connection, programme_id, listed=True)
    return _Holdings(
        cohorts={cohort.id: cohort for cohort in cohorts.list_cohorts(connection, programme_id)},
        decisions={
            each.id: (each, counts.get(each.id, 0))
            for each in selections.list_selections(connection, programme_id, subject=None)
        },
        traits={trait.name for trait in traits.list_traits(connection, programme_id)},
        genotyped=listed.keys() & markers.genotyped_lines(connection, programme_id).values(),
        plots=trials.plot_count(connection, programme_id),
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
            history += [(cohort.year, cohort.id)] * bool(
                selection.finished_at and selection.subject == Subject.LINES
            )
    if later := [
        each.name for each in after.cohorts.values() if history and (each.year, each.id) > min(history)
    ]:
        losses.append(f"The ranking of {some(later)} will no longer learn from them.")
    if (gone := before.plots - after.plots) > 0:
        losses.append(f"{counted(gone, 'plot')} will go.")
    if gone_traits := sorted(before.traits - after.traits):
        losses.append(f"No values of {some(gone_traits)} will be left.")
    if after.cohorts.keys() == before.cohorts.keys() and (bare := before.genotyped - after.genotyped):
        losses.append(f"{counted(len(bare), 'line')} will be left without markers. Their decisions stay.")
    return losses
