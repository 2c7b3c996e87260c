"""The trait at fault in a rejection. It is stored as the reason, so it goes wherever a reason goes."""

from collections.abc import Sequence

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import traits
from storage.queries.cohort_data import PREDICTED, CohortData, TraitColumn
from storage.queries.selections import Decision, Verdict
from workflows.core.cache import cached
from workflows.core.workspace import Workspace


def trait_ids(connection: Connection, programme_id: int) -> dict[str, int]:
    """By every name that a trait has gone by, in lower case, so that a reason outlasts a change of name."""
    listings = traits.read_trait_listings(connection, programme_id)
    named = [(each.heading, each.trait_id) for each in listings]
    named += [(each.label + ending, each.trait_id) for each in listings for ending in (PREDICTED, "")]
    return {name.casefold(): trait_id for name, trait_id in named}


def columns_by_reason(workspace: Workspace, columns: Sequence[TraitColumn]) -> dict[str, int]:
    """For each reason that names a trait, in lower case, the trait's place in `columns`."""
    places = {column.trait_id: at for at, column in reversed(list(enumerate(columns)))}
    found = {name: places[trait] for name, trait in _trait_ids(workspace).items() if trait in places}
    return found | {column.name.casefold(): at for at, column in enumerate(columns)}


def blaming(workspace: Workspace, cohort: CohortData, decision: Decision, trait: str) -> Decision:
    """The rejection with that trait as its reason."""
    if decision.verdict != Verdict.REJECT:
        raise UserError("Only a rejection has a trait at fault. Reject the line, or name no trait.")
    if decision.reason or decision.merit is False:
        raise UserError("The trait at fault is the rejection's reason. Put anything else in the note.")
    return decision._replace(reason=trait_named(workspace, cohort, trait).name, merit=True)


def trait_named(workspace: Workspace, cohort: CohortData, trait: str) -> TraitColumn:
    column = columns_by_reason(workspace, cohort.traits).get(trait.strip().casefold())
    if column is None:
        known = some([each.name for each in cohort.traits], 30) or "none"
        raise UserError(f"Cohort {cohort.info.name} has no trait named {trait}. Its traits are: {known}.")
    return cohort.traits[column]


@cached
def _trait_ids(workspace: Workspace) -> dict[str, int]:
    with workspace.read() as connection:
        return trait_ids(connection, workspace.programme.id)
