"""A list's stored designs, and how they stand."""

from collections.abc import Sequence

from recommender.designs.allocation import DesignKind
from recommender.designs.placing import FieldShape
from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import designs, imports
from storage.queries.designs import FieldRecord
from storage.queries.imports import Import
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.planting.design import SownField, TrialDesign, with_fillers
from workflows.planting.entries import rows_to_test
from workflows.planting.request import DesignRequest
from workflows.selections import lists
from workflows.selections.state import State
from workflows.shortlist import stages


def designs_of(workspace: Workspace, state: State) -> list[TrialDesign]:
    """Oldest first: those made from this list, and from the ones whose place it has taken."""
    states = lists.selections_of(workspace, state.selection.cohort_id)
    imported = {each.selection.id for each in states if each.selection.import_id}
    ours = {None, *imported, *stages.superseded(state, states)}
    with workspace.read() as connection:
        records = designs.list_designs(connection, workspace.programme.id)
    return [
        _load(workspace, each.import_id)
        for each in records
        if each.cohort_id == state.selection.cohort_id and each.selection_id in ours
    ]


def harvests_of(workspace: Workspace, design: TrialDesign) -> list[Import]:
    """The files that gave its plots values."""
    with workspace.read() as connection:
        found = designs.harvests_of(connection, design.import_id)
        return [each for each in imports.list_imports(connection, workspace.programme.id) if each.id in found]


def latest_first(workspace: Workspace, stored: Sequence[TrialDesign]) -> list[TrialDesign]:
    """By when each was stored or last given values."""

    def last_import(design: TrialDesign) -> int:
        return max([design.import_id, *(each.id for each in harvests_of(workspace, design))])

    return sorted(stored, key=last_import, reverse=True)


def out_of_date(workspace: Workspace, state: State, stored: Sequence[TrialDesign]) -> str:
    """Sentences on how the list differs from what its designs hold. Nothing if it does not."""
    cohort = load_cohort(workspace, state.selection.cohort_id)
    wanted = {cohort.names[row] for row in rows_to_test(cohort, state)}
    sown = {
        str(plot.line) for each in stored for field in each.fields for plot in field.sown if not plot.is_check
    }
    no_seed = {
        name
        for each in stored
        for name, amount in each.seed_in_store.items()
        if amount < (each.request.stock.per_plot or 0)
    }
    found = {
        "In the design, but no longer in the list": sown - wanted,
        "In the list, but not in the design": wanted - sown - no_seed,
    }
    return " ".join(f"{what}: {some(sorted(lines))}." for what, lines in found.items() if lines)


@cached
def _load(workspace: Workspace, import_id: int) -> TrialDesign:
    with workspace.read() as connection:
        known = {each.import_id: each for each in designs.list_designs(connection, workspace.programme.id)}
        stored = designs.read_fields(connection, import_id)
    if import_id not in known:
        raise UserError("That design has been removed meanwhile. Try again.")
    record, facts = known[import_id], stored[0].facts
    return TrialDesign(
        record.code,
        DesignKind(facts.design or ""),
        facts.year or 0,
        DesignRequest.from_json(record.request),
        [_field(record.code, site, each) for site, each in enumerate(stored, start=1)],
        record.summary,
        record.reason,
        record.seed_in_store,
        import_id,
    )


def _field(code: str, site: int, stored: FieldRecord) -> SownField:
    shape = FieldShape(stored.rows, stored.cols, stored.serpentine, stored.first_plot)
    placed = with_fillers(code, site, shape, stored.plots.values())
    return SownField(stored.facts.location or "", stored.facts.name, shape, placed)
