"""The breeder's corrections to cohorts and traits. Each is a listing, and outlasts any one file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import MAXYEAR, MINYEAR

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import cohorts, traits
from storage.queries.cohort_data import PREDICTED, TraitColumn, read_cohort
from storage.queries.cohorts import CohortListing
from storage.queries.traits import Basis, TraitListing
from workflows.catalogue import spelling
from workflows.catalogue.cohorts import cohort_named, cohort_with_id, derive_cohorts
from workflows.catalogue.traits import MEASURED, derive_traits
from workflows.core.workspace import Workspace
from workflows.importing import plots
from workflows.selections import log


def edit_cohort(workspace: Workspace, cohort_id: int, *, name: str, year: int, stage: str | None) -> None:
    with workspace.change_data() as connection:
        known = cohorts.list_cohorts(connection, workspace.programme.id)
        now = cohort_with_id(known, cohort_id)
        if not name.strip() or cohort_named((each for each in known if each != now), name):
            raise UserError("Give the cohort a name that no other cohort has.")
        if not MINYEAR <= year <= MAXYEAR:
            raise UserError(f"{year} is not a year. Type one such as {now.year}.")
        stage = (stage or "").strip() or None
        said = CohortListing(cohort_id, None, name.strip(), year, year != now.year, stage, stage != now.stage)
        cohorts.add_cohort_listing(connection, said)
        derive_cohorts(connection, workspace.programme.id)


def edit_traits(
    workspace: Workspace,
    *,
    directions: Mapping[str, int] | None = None,
    units: Mapping[str, str] | None = None,
    joins: Mapping[str, str] | None = None,
) -> None:
    """All by a trait's or a column's name. In `joins`, the first is another name for the second.

    A direction is +1 where higher is better, -1 where lower is, 0 where neither. An empty unit clears it.
    """
    with workspace.change_data() as connection:
        known = traits.read_trait_listings(connection, workspace.programme.id)
        said = [
            TraitListing(None, _name(known, name), direction=direction, direction_given=True)
            for name, direction in (directions or {}).items()
        ]
        said += [
            TraitListing(None, _name(known, name), unit=unit.strip()) for name, unit in (units or {}).items()
        ]
        known = derive_traits(connection, workspace.programme.id, said)
        for name, into in (joins or {}).items():
            known = _join(workspace, connection, known, _name(known, name), _name(known, into))


def show_columns(workspace: Workspace, cohort_id: int, names: Sequence[str]) -> None:
    """Put these stored columns on show, each in place of its trait's other bases."""
    with workspace.change_data() as connection:
        show_columns_in(connection, workspace.programme.id, cohort_id, names)


def show_columns_in(connection: Connection, programme_id: int, cohort_id: int, names: Sequence[str]) -> None:
    info = cohort_with_id(cohorts.list_cohorts(connection, programme_id), cohort_id)
    cohort = read_cohort(connection, programme_id, info, {})
    stored = {column.name: column for column in cohort.columns}
    found = spelling.match(names, stored)
    if unknown := [name for name in names if name not in found]:
        raise UserError(f"Cohort {info.name} has no column {some(unknown)}. Choose from: {some(stored, 30)}.")
    chosen: dict[int, TraitColumn] = {}
    for column in (stored[found[name]] for name in names):
        if (other := chosen.setdefault(column.trait_id, column)) != column:
            raise UserError(
                f"{other.name} and {column.name} are one trait, and a cohort shows one. Choose one."
            )
        own = [
            each.trait_listing_id for each in cohort.value_versions if cohort.columns[each.column] == column
        ]
        traits.show_basis(connection, cohort_id, column.trait_id, own)


def follow_labels(
    workspace: Workspace,
    connection: Connection,
    before: Sequence[TraitListing],
    after: Sequence[TraitListing],
) -> None:
    """Keep the selections' limits and weights on columns that now go by another name."""
    labels = {each.id: each.label for each in after if each.import_id}
    renamed = {each.label: labels[each.id] for each in before if each.id in labels}
    for old in renamed.keys() - labels.values():
        log.rename_trait(workspace, connection, old, renamed[old])


@contextmanager
def following_namesakes(workspace: Workspace, connection: Connection) -> Iterator[None]:
    """Around a removal. A predicted column that gets its name back keeps its limits, and takes no others."""
    before = _namesakes(connection, workspace.programme.id)
    yield
    valued = traits.cohorts_by_trait_listing(connection, workspace.programme.id) if before else {}
    after = _namesakes(connection, workspace.programme.id)
    for (cohort_id, label), predicted in before.items():
        if (cohort_id, label) not in after and any(cohort_id in valued.get(each, ()) for each in predicted):
            log.rename_trait(workspace, connection, label, f"{label} (removed)", cohort_id)
            log.rename_trait(workspace, connection, label + PREDICTED, label, cohort_id)


def _namesakes(connection: Connection, programme_id: int) -> dict[tuple[int, str], set[int]]:
    """By cohort and label, the predicted listings that share these with an uploaded one."""
    said = traits.read_trait_listings(connection, programme_id)
    valued = traits.cohorts_by_trait_listing(connection, programme_id)
    uploaded, predicted = (defaultdict[tuple[int, str], set[int]](set) for _ in range(2))
    for each in said:
        for cohort_id in valued.get(each.id, ()):
            (uploaded if each.basis == Basis.UPLOADED else predicted)[cohort_id, each.label].add(each.id)
    return {key: listings for key, listings in predicted.items() if key in uploaded}


def _join(
    workspace: Workspace, connection: Connection, known: list[TraitListing], name: str, into: str
) -> list[TraitListing]:
    valued = traits.cohorts_by_trait_listing(connection, workspace.programme.id)
    cohorts_of, files_of = [], []
    for label in (name, into):
        own = [each for each in known if each.import_id and each.label == label]
        cohorts_of.append({cohort for each in own for cohort in valued.get(each.id, ())})
        files_of.append({each.import_id for each in own})
    if cohorts_of[0] & cohorts_of[1] or files_of[0] & files_of[1]:
        raise UserError(
            f"A cohort or a file has values of both {name} and {into}, so they cannot be one trait."
        )
    joined = derive_traits(connection, workspace.programme.id, [TraitListing(None, name, same_as=into)])
    follow_labels(workspace, connection, known, joined)
    # Plots are known by their values too.
    plots.replay(connection, workspace.programme.id)
    return joined


def _name(known: Sequence[TraitListing], wanted: str) -> str:
    """A predicted column stands for the trait that it predicts."""
    names = {each.label: each.label if each.basis in MEASURED else each.heading for each in reversed(known)}
    names |= {each.heading: each.heading for each in known if each.basis not in MEASURED}
    names = {each.heading: each.label for each in known if each.basis == Basis.OBSERVED} | names
    if found := spelling.match([wanted], names):
        return names[found[wanted]]
    raise UserError(f"There is no trait named {wanted}. Choose one of: {some(reversed(names), 30)}.")
