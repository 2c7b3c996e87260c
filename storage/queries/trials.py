"""Queries on trials and plots, and on what the breeder has left out of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, exists, func, insert, select

from storage.copying import new_ids
from storage.queries.bulk import insert_columns, insert_row, update_rows
from storage.queries.plots import listing_stands
from storage.schema.plots import observations_left_out, plot_listings, plots, trials, trials_left_out


@dataclass(frozen=True)
class TrialInfo:
    id: int
    name: str
    year: int | None
    location: str | None
    stage: str | None
    design: str | None


class TrialLeftOut(NamedTuple):
    trial_id: int
    label: str


class ObservationLeftOut(NamedTuple):
    plot_id: int
    label: str
    value: float


LeftOut = TrialLeftOut | ObservationLeftOut
_TABLES: dict[type[LeftOut], Table] = {
    TrialLeftOut: trials_left_out,
    ObservationLeftOut: observations_left_out,
}


def list_trials(connection: Connection, programme_id: int) -> list[TrialInfo]:
    query = select(*trials.c[*(each.name for each in fields(TrialInfo))])
    return [TrialInfo(*row) for row in connection.execute(query.where(trials.c.programme_id == programme_id))]


def plot_count(connection: Connection, programme_id: int) -> int:
    query = select(func.count()).select_from(plots.join(trials)).where(trials.c.programme_id == programme_id)
    return connection.execute(query).scalar_one()


def save_trial(connection: Connection, programme_id: int, trial: TrialInfo) -> int:
    """One whose id is 0 is new. Returns its id."""
    values = {name: value for name, value in asdict(trial).items() if name != "id"}
    if not trial.id:
        return insert_row(connection, trials, programme_id=programme_id, **values)
    update_rows(connection, trials, {trial.id: values})
    return trial.id


def add_plots(connection: Connection, trial_ids: list[int]) -> list[int]:
    """A plot in each of these trials. Returns their ids."""
    ids = new_ids(connection, plots, len(trial_ids))
    insert_columns(connection, plots, id=ids, trial_id=trial_ids)
    return ids


def move_plots(connection: Connection, trial_of: Mapping[int, int]) -> None:
    update_rows(connection, plots, {plot: {"trial_id": trial} for plot, trial in trial_of.items()})


def delete_unlisted(connection: Connection, programme_id: int) -> None:
    """Plots that no import lists, and then trials without plots."""
    ours = trials.c.programme_id == programme_id
    listed = exists().where(plot_listings.c.plot_id == plots.c.id, listing_stands(programme_id))
    connection.execute(delete(plots).where(plots.c.trial_id.in_(select(trials.c.id).where(ours)), ~listed))
    connection.execute(delete(trials).where(ours, ~exists().where(plots.c.trial_id == trials.c.id)))


def read_trials_left_out(connection: Connection, programme_id: int) -> list[TrialLeftOut]:
    query = select(trials_left_out).join(trials).where(trials.c.programme_id == programme_id)
    return list(map(TrialLeftOut._make, connection.execute(query)))


def read_observations_left_out(connection: Connection, programme_id: int) -> list[ObservationLeftOut]:
    query = select(observations_left_out).select_from(observations_left_out.join(plots).join(trials))
    found = connection.execute(query.where(trials.c.programme_id == programme_id))
    return list(map(ObservationLeftOut._make, found))


def follow_labels(connection: Connection, programme_id: int, labels: Collection[tuple[str, str]]) -> None:
    """`labels` has the old and the new one of every column. What was left out of any other is forgotten."""
    for read in (read_trials_left_out, read_observations_left_out):
        before: list[Any] = read(connection, programme_id)
        after = {each._replace(label=new) for each in before for old, new in labels if old == each.label}
        take_back(connection, [each for each in before if each not in after])
        leave_out(connection, after.difference(before))


def leave_out(connection: Connection, records: Collection[LeftOut]) -> None:
    """They are of one kind, and any may be left out already."""
    if distinct := list(dict.fromkeys(records)):
        take_back(connection, distinct)
        connection.execute(insert(_TABLES[type(distinct[0])]), [each._asdict() for each in distinct])


def take_back(connection: Connection, records: Sequence[LeftOut]) -> None:
    """They are of one kind."""
    if records:
        table = _TABLES[type(records[0])]
        same = (column == bindparam(column.name) for column in table.c)
        connection.execute(delete(table).where(*same), [each._asdict() for each in records])
