"""Which lines are a plan's parents, and the selection that it rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.errors import UserError
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import cohort_named, list_cohorts, load_cohort
from workflows.catalogue.pedigree import load_pedigree
from workflows.core.cache import cached
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.crossing.settings import PlanSettings
from workflows.selections import limits, lists, lookup, scales
from workflows.selections.state import State
from workflows.selections.verdicts import accepted_rows

_MOST_POOLS = 12


@dataclass(frozen=True)
class ParentPools:
    """By name, in order."""

    females: tuple[str, ...]
    """With one pool, all the parents."""
    males: tuple[str, ...] | None
    """None with one pool."""
    source: str
    """Where they come from, as in "the 40 accepted lines of cohort 2024 and 3 checks"."""
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.females, *(self.males or ()))

    @property
    def pairs(self) -> int:
        females = len(self.females)
        return females * (females - 1) // 2 if self.males is None else females * len(self.males)

    @property
    def sentence(self) -> str:
        if self.males is None:
            return f"The parents are {self.source}."
        sides = f"{counted(len(self.females), 'female')} and {counted(len(self.males), 'male')}"
        return f"The parents are {self.source}: {sides}."

    @property
    def too_few(self) -> str:
        """A sentence if no cross can be made among them."""
        if self.males is not None and not (self.females and self.males):
            empty = "female" if self.males else "male"
            return f"Too few parents: the pool of {empty}s is empty. The parents are {self.source}."
        if len(self.names) < 2:
            return (
                f"Too few parents: a cross needs two, and the parents are {self.source}. "
                "Accept more lines, or add other parents."
            )
        return ""


def source_selection(workspace: Workspace, cohort: CohortInfo, settings: PlanSettings) -> State:
    """The selection named, else the cohort's list, else one with no decision, which is not stored."""
    states = lists.selections_of(workspace, cohort.id)
    named = (each for each in states if each.selection.lasting_uid == settings.selection)
    found = next(named, None) or lists.list_among(states, workspace.user)
    return found or lookup.supposing(workspace, cohort, None)


def accepted_names(workspace: Workspace, cohort: CohortInfo) -> list[str]:
    """In the cohort's list, whatever their destination."""
    found = lists.cohort_list(workspace, cohort.id)
    return _accepted(load_cohort(workspace, cohort.id), found) if found else []


def usual_cohort(workspace: Workspace, selection: Selection | None) -> CohortInfo:
    """That of the selection in hand if it has accepted lines, else the latest that has, else the latest."""
    known = list_cohorts(workspace)[::-1]
    in_hand = [each for each in known if selection and each.id == selection.cohort_id]
    cohorts = [*in_hand, *known]
    return next((each for each in cohorts if accepted_names(workspace, each)), cohorts[0])


def offered_names(workspace: Workspace, cohort: CohortInfo) -> list[str]:
    """The likely parents first: accepted lines and checks, of this cohort and then of the others."""
    likely = []
    for info in (cohort, *reversed(list_cohorts(workspace))):
        likely += [*accepted_names(workspace, info), *scales.checks(load_cohort(workspace, info.id))]
    return list(dict.fromkeys([*likely, *load_cohort(workspace, cohort.id).names]))


def pool_texts(cohort: CohortData) -> list[tuple[str, ...]]:
    """Each text column that could tell pools apart, with each of its values."""
    columns = {column: limits.text_column(cohort, column)[0] for column in limits.text_columns(cohort)}
    few = {column: values for column, values in columns.items() if len(values) <= _MOST_POOLS}
    return [(column, value) for column, values in few.items() for value in values if value]


def choose_parents(
    workspace: Workspace, source: State, settings: PlanSettings, *, everyone: bool | None = None
) -> ParentPools:
    """With `everyone`, all the cohort's lines; by default that is so while no line is accepted."""
    cohort = load_cohort(workspace, source.selection.cohort_id)
    own, warnings = _accepted(cohort, source), []
    if settings.selection not in (None, source.selection.lasting_uid):
        warnings.append("The selection that this plan rested on is gone, so it follows the cohort's list.")
    if everyone or (everyone is None and not own):
        own, said = cohort.names, [f"all {counted(len(cohort.names), 'line')} of cohort {cohort.info.name}"]
        if not everyone:
            warnings.append(_why_everyone(workspace, cohort.info, source))
    else:
        said = [f"{counted(len(own), 'accepted line')} of cohort {cohort.info.name}"]
    chosen = set(own)

    def add(names: Iterable[str], noun: str, whose: str = "") -> None:
        if new := set(names) - chosen:
            chosen.update(new)
            said.append(counted(len(new), noun) + whose)

    for name in settings.cohorts:
        if other := cohort_named(list_cohorts(workspace), name):
            add(accepted_names(workspace, other), "accepted line", f" of cohort {other.name}")
        else:
            warnings.append(f"There is no longer a cohort {name} to take parents from.")
    add((cohort.names[row] for row in np.flatnonzero(cohort.is_check & settings.checks)), "check")
    pedigree = load_pedigree(workspace)
    added, males, left_out = (
        set(map(pedigree.line_named, names)) for names in (settings.added, settings.males, settings.left_out)
    )
    if gone := sorted((added | males) - pedigree.line_ids.keys()):
        warnings.append(f"No longer in the programme, and so no parent: {some(gone)}.")
    add((added | males) & pedigree.line_ids.keys(), "other line")
    without = f", less {len(chosen & left_out):,} left out" if chosen & left_out else ""
    chosen -= left_out
    words = (f"{', '.join(said[:-1])} and {said[-1]}" if said[1:] else said[0]) + without

    if settings.male_text:
        column, value = settings.male_text
        others = list(chosen - males)
        texts = dict(zip(others, texts_of(workspace, cohort, others, column), strict=True))
        males |= {name for name, text in texts.items() if text.casefold() == value.casefold()}
        if blank := sorted(name for name, text in texts.items() if not text):
            warnings.append(f"Without a value of {column}, and so in neither pool: {some(blank)}.")
            chosen -= set(blank)
    pool = tuple(sorted(chosen & males)) if settings.males or settings.male_text else None
    return ParentPools(tuple(sorted(chosen - males)), pool, words, tuple(warnings))


def find_lines(workspace: Workspace, typed: Iterable[str]) -> tuple[str, ...]:
    """As the programme spells them."""
    pedigree = load_pedigree(workspace)
    names = tuple(pedigree.line_named(name.strip()) for name in typed)
    if lacking := [name for name in names if name not in pedigree.line_ids]:
        raise UserError(f"The programme has no line named {some(lacking)}. Check the spelling.")
    return names


def entries_of(
    workspace: Workspace, cohort: CohortData, names: Sequence[str]
) -> list[list[tuple[CohortData, int]]]:
    """Each line's cohorts, with its row in each: this cohort first, then the latest."""
    known = _entries(workspace) if names else {}
    return [sorted(known.get(name, []), key=lambda each: each[0].info.id != cohort.info.id) for name in names]


def texts_of(workspace: Workspace, cohort: CohortData, names: Sequence[str], column: str) -> list[str]:
    """What a text column says of each line in this cohort, or else in the latest that says anything."""
    said = (
        (data.attributes[row].get(column) for data, row in entries)
        for entries in entries_of(workspace, cohort, names)
    )
    return [next(filter(None, texts), "") for texts in said]


@cached
def _entries(workspace: Workspace) -> dict[str, list[tuple[CohortData, int]]]:
    found: dict[str, list[tuple[CohortData, int]]] = {}
    for info in reversed(list_cohorts(workspace)):
        data = load_cohort(workspace, info.id)
        for row, name in enumerate(data.names):
            found.setdefault(name, []).append((data, row))
    return found


def _accepted(cohort: CohortData, state: State) -> list[str]:
    return [cohort.names[row] for row in accepted_rows(cohort, state)]


def _why_everyone(workspace: Workspace, cohort: CohortInfo, source: State) -> str:
    others = [
        lists.titled(each.selection)
        for each in lists.selections_of(workspace, cohort.id)
        if each.has_decisions and each.selection.id != source.selection.id
    ]
    unused = f" These lists are not used: {some(others)}." if others else ""
    return f"No line has been accepted yet, so all the cohort's lines are parents.{unused}"
