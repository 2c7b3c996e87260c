"""A cross plan's log. It is a selection's in all but this: its marks name crosses, not lines."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from recommender.errors import UserError
from storage.database import Connection
from storage.queries import cohorts, crosses, selections
from storage.queries.cohorts import CohortInfo
from storage.queries.crosses import StoredCross
from storage.queries.selections import Decision, Event, EventKind, Selection, Subject, Verdict
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_with_id
from workflows.catalogue.pedigree import Pedigree, load_pedigree, planned_family, planned_family_in
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.lists import titled
from workflows.selections.state import Standing, State


class ParentPair(NamedTuple):
    """A cross by its parents' names."""

    female: str
    male: str

    def __str__(self) -> str:
        return f"{self.female} × {self.male}"


class DecidedCross(NamedTuple):
    pair: ParentPair
    """In the spelling that the programme now has."""
    stored: StoredCross
    standing: Standing


def list_plans(workspace: Workspace, cohort_id: int | None = None) -> list[Selection]:
    """Oldest first."""
    return log.list_selections(workspace, cohort_id, Subject.CROSSES)


def find_plan(workspace: Workspace, cohort: CohortInfo, name: str | None) -> Selection:
    """The one of that name, else the user's latest, else the cohort's only one."""
    plans = list_plans(workspace, cohort.id)
    if name is None:
        found = [each for each in plans if each.breeder == workspace.user] or plans * (len(plans) == 1)
    else:
        found = [each for each in plans if each.name.casefold() == name.strip().casefold()]
    if not plans:
        raise UserError(f"Cohort {cohort.name} has no cross plan yet. Plan its crosses first.")
    if not found:
        raise UserError(f"Name one of cohort {cohort.name}'s plans: {', '.join(map(titled, plans))}.")
    return open_plan_among(found, workspace.user) or found[-1]


def open_plan_among(plans: list[Selection], user: str) -> Selection | None:
    return next((each for each in reversed(plans) if each.breeder == user and not each.finished_at), None)


def stored_settings(plan: State) -> dict[str, Any]:
    """Each event holds only what it changes, so that colleagues do not undo each other's settings."""
    changes = (event.detail["changes"] for event in plan.events if event.kind == EventKind.PLANNING)
    return {name: value for each in changes for name, value in each.items()}


def marked_crosses(workspace: Workspace, plan: State) -> dict[int, DecidedCross]:
    """By id, all that the plan's log says anything of, in the order in which they were first marked."""
    with workspace.read() as connection:
        stored = crosses.read_crosses(connection, workspace.programme.id)
    pedigree = load_pedigree(workspace)
    return {
        cross: DecidedCross(_pair(stored[cross], pedigree), stored[cross], standing)
        for cross, standing in plan.standings.items()
    }


def with_verdict(workspace: Workspace, plan: State, verdict: Verdict) -> list[DecidedCross]:
    return [each for each in marked_crosses(workspace, plan).values() if each.standing.verdict == verdict]


def cohort_crosses(workspace: Workspace, cohort_id: int) -> list[DecidedCross]:
    """The accepted crosses of the cohort's finished plans and of the user's open one, each once."""
    plans = [
        each
        for each in list_plans(workspace, cohort_id)
        if each.finished_at or each.breeder == workspace.user
    ]
    accepted = (with_verdict(workspace, log.load(workspace, plan.id), Verdict.ACCEPT) for plan in plans)
    return sorted({each.stored.id: each for group in accepted for each in group}.values(), key=by_family)


def by_family(cross: DecidedCross) -> tuple[int, str]:
    """A key that sorts family 999 before 1000."""
    return len(cross.stored.family or ""), cross.stored.family or ""


class _NamesInUse(NamedTuple):
    pedigree: Pedigree
    families: set[str]


class PlanWriter(log.Writer):
    """Also stores each cross as it is first marked, and names its family when it is first accepted."""

    def __init__(
        self, workspace: Workspace, connection: Connection, plan: Selection, names: _NamesInUse
    ) -> None:
        super().__init__(workspace, connection, plan.id)
        cohort = cohort_with_id(cohorts.list_cohorts(connection, workspace.programme.id), plan.cohort_id)
        self._year = cohort.year + 1 if cohort.year >= FIRST_YEAR else 0
        self._pedigree, self._families = names
        self._stored = crosses.read_crosses(connection, workspace.programme.id)
        # This plan's own come last, and so stand even if its cohort's year has been corrected since.
        known = [cross for cross, each in self._stored.items() if each.year == self._year]
        self._id_of = {
            _pair(self._stored[each], self._pedigree): each for each in (*known, *self.state.standings)
        }

    def decide(self, pairs: Iterable[ParentPair], verdict: str, note: str | None = None) -> Event:
        """Any number of crosses, as one step to undo."""
        marks = [self.checked(pair, Decision(0, verdict, note=note)) for pair in dict.fromkeys(pairs)]
        return self.add(EventKind.MARK, marks=marks)

    def checked(self, pair: ParentPair, said: Decision) -> Decision:
        """What is `said`, as a mark on that cross, once it is sure that it can be recorded."""
        if said.verdict not in (None, "", Verdict.ACCEPT, Verdict.REJECT):
            raise UserError(f"A cross is accepted or rejected, not {said.verdict}.")
        log.check_words(said, str(pair))
        cross = self._id_of.get(pair)
        # One that is in the plan already can be taken out of it after its parent has gone.
        if cross not in self.state.standings:
            if lacking := [name for name in pair if name not in self._pedigree.line_ids]:
                raise UserError(f"The programme has no line named {lacking[0]}.")
            if pair.female == pair.male:
                raise UserError(f"A cross needs two different parents, and both are {pair.female}.")
        if cross is None:
            new = crosses.add_cross(self._connection, self._workspace.programme.id, self._year, *pair)
            self._stored[new.id], self._id_of[pair], cross = new, new.id, new.id
        return Decision(cross, said.verdict, said.reason, said.note, said.tags)

    def _append(self, event: Event) -> int:
        for mark in event.marks:
            if mark.verdict == Verdict.ACCEPT and not self._stored[mark.entry_id].family:
                family = self._free_family()
                crosses.set_family(self._connection, mark.entry_id, family)
                self._stored[mark.entry_id] = self._stored[mark.entry_id]._replace(family=family)
        return super()._append(event)

    def _free_family(self) -> str:
        given = {each.family for each in self._stored.values()}
        names = (planned_family(self._year, number) for number in count(1))
        return next(name for name in names if name not in given and name not in self._families)


@contextmanager
def writing(workspace: Workspace, plan: Selection) -> Iterator[PlanWriter]:
    with _transaction(workspace) as (connection, names):
        yield PlanWriter(workspace, connection, plan, names)


@contextmanager
def starting(workspace: Workspace, cohort: CohortInfo, settings: dict[str, Any]) -> Iterator[PlanWriter]:
    """Writing to the user's open plan on the cohort, or to a new one, after these changes of settings."""
    with _transaction(workspace) as (connection, names):
        plan = open_plan_among(
            log.lock_cohort(workspace, connection, cohort.id, Subject.CROSSES), workspace.user
        )
        if plan is None:
            name = selections.free_name(connection, cohort.id, "Cross plan")
            plan = selections.add_selection(
                connection, cohort.id, name, workspace.user, subject=Subject.CROSSES
            )
        writer = PlanWriter(workspace, connection, plan, names)
        writer.add(EventKind.PLANNING, detail={"changes": settings})
        yield writer


def start(workspace: Workspace, cohort: CohortInfo, settings: dict[str, Any]) -> Selection:
    with starting(workspace, cohort, settings) as writer:
        return writer.state.selection


def mark(
    workspace: Workspace, plan: Selection, pairs: Iterable[ParentPair], verdict: str, note: str | None = None
) -> Event:
    with writing(workspace, plan) as writer:
        return writer.decide(pairs, verdict, note)


@contextmanager
def _transaction(workspace: Workspace) -> Iterator[tuple[Connection, _NamesInUse]]:
    names = _NamesInUse(load_pedigree(workspace), families_in_files(workspace))
    # Alone, since all of a programme's plans draw on one series of family names.
    with workspace.database.write(alone=True) as connection:
        workspace.require_decider(connection)
        yield connection, names


@cached
def families_in_files(workspace: Workspace) -> set[str]:
    """The names of planned crosses that the programme's lines have, or that would be mistaken for them."""
    pedigree = load_pedigree(workspace)
    texts = (text for each in pedigree.origins.values() for text in (each.family, each.pedigree))
    return set(filter(None, map(planned_family_in, {*texts, *pedigree.line_ids})))


def _pair(cross: StoredCross, pedigree: Pedigree) -> ParentPair:
    return ParentPair(pedigree.line_named(cross.female), pedigree.line_named(cross.male))
