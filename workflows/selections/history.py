"""History: the decisions on earlier cohorts that a selection learns from."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import takewhile

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.problem import NO_FAULT, Answer, Answers
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.marker_years import file_years, files_by
from workflows.catalogue.stages import at_same_stage
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.settings import Settings
from workflows.selections.state import FROM_FILE, Standing, State


@dataclass(frozen=True, eq=False)
class DecidedCohort:
    """A cohort with the decisions made on it, by entry id."""

    data: CohortData
    standings: Mapping[int, Standing]

    @cached_property
    def rows(self) -> Ints:
        """For each row of the models' arrays, the row in `data`: the candidates, by name."""
        return np.flatnonzero(~self.data.is_check)

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each candidate's row in the models' arrays, by entry id."""
        return dict(zip(self.data.entry_ids[self.rows].tolist(), range(len(self.rows)), strict=True))

    @cached_property
    def names(self) -> list[str]:
        return [self.data.names[row] for row in self.rows]

    @cached_property
    def traits(self) -> list[TraitColumn]:
        """The models' columns: by name, so that the order of a file's columns changes no ranking."""
        return sorted(self.data.traits, key=lambda trait: trait.name)

    def in_entries(self, index: Floats) -> Floats:
        """A value for each candidate, placed in the rows of `data`; NaN for checks."""
        placed = np.full(len(self.data.names), np.nan)
        placed[self.rows] = index
        return placed

    @cached_property
    def answers(self) -> Answers:
        trains = [(entry, each.answer) for entry, each in self.standings.items() if each.answer is not None]
        return self.in_rows(tuple(Answer(entry, bool(accepted)) for entry, accepted in trains))

    def in_rows(self, answers: Answers) -> Answers:
        """Answers by entry id as answers by row. A line that has become a check drops out."""
        return tuple(
            Answer(self.row_of[entry], accepted) for entry, accepted, _ in answers if entry in self.row_of
        )

    def with_faults(self, answers: Answers, columns: Mapping[str, int]) -> Answers:
        """Answers by row, each rejection with the column of any trait that its reason names."""
        faults = {
            self.row_of.get(entry): columns.get(standing.reason.casefold(), NO_FAULT)
            for entry, standing in self.standings.items()
            if standing.reason and standing.answer is False
        }
        return tuple(
            each._replace(fault=faults[each.row]) if each.row in faults else each for each in answers
        )

    @cached_property
    def imported_answers(self) -> Answers:
        """Those that a file gave, also where a selection goes on from them."""
        return tuple(each for each in self.answers if each.row not in self.versions_decided_on)

    @cached_property
    def versions_decided_on(self) -> dict[int, int]:
        """For each row with an answer that was given in the app, the latest import that the breeder saw."""
        return {
            self.row_of[entry]: event.data_version
            for entry, standing in self.standings.items()
            if (event := standing.event) and standing.answer is not None and entry in self.row_of
            if not (event.imported or event.detail.get(FROM_FILE))
        }

    @cached_property
    def outdated(self) -> dict[int, list[int]]:
        """The rows decided before the latest trait values came, by the version they were decided on."""
        versions, found = self.data.versions, dict[int, list[int]]()
        for entry, standing in self.standings.items() if versions else ():
            if standing.event and standing.event.data_version < versions[-1] and standing.answer is not None:
                place = bisect_right(versions, standing.event.data_version)
                if entry in self.row_of:
                    found.setdefault(versions[place - 1] if place else 0, []).append(self.row_of[entry])
        return found


def decided(workspace: Workspace, cohort: CohortInfo, learn_from: str | None = None) -> DecidedCohort | None:
    """Line by line, the user's own finished decision, else the named colleague's, else the programme's."""
    finished = [each for each in log.list_selections(workspace, cohort.id) if each.finished_at]
    # Of the programme's lists, a meeting's goes over the imported one, and over an earlier meeting's.
    finished.sort(key=lambda each: not each.import_id)
    standings: dict[int, Standing] = {}
    for breeder in dict.fromkeys((None, learn_from, workspace.user)):
        standings |= _verdicts([log.load(workspace, each.id) for each in finished if each.breeder == breeder])
    standings = {entry: each for entry, each in standings.items() if each.answer is not None}
    return DecidedCohort(load_cohort(workspace, cohort.id), standings) if standings else None


def _verdicts(states: list[State]) -> dict[int, Standing]:
    """A breeder's selections are segments, and a line wanted in any of them was wanted."""
    weight = [None, False, True].index
    found: dict[int, Standing] = {}
    for state in states:
        for entry, new in state.standings.items():
            old = found.get(entry, new)
            if new.verdict and not (state.selection.breeder and weight(old.answer) > weight(new.answer)):
                found[entry] = new
    return found


def decided_so_far(workspace: Workspace, cohort: CohortInfo, under_way: State) -> DecidedCohort:
    """`decided`, with the decisions of a selection that is still open laid over it."""
    earlier = decided(workspace, cohort, under_way.settings.learn_from)
    if earlier is None:
        return DecidedCohort(load_cohort(workspace, cohort.id), under_way.standings)
    own = {entry: each for entry, each in under_way.standings.items() if each.verdict}
    return DecidedCohort(earlier.data, {**earlier.standings, **own})


def history(workspace: Workspace, cohort: CohortInfo, settings: Settings) -> list[DecidedCohort]:
    """The decided cohorts that come before this one, at its stage unless the settings say otherwise."""
    alike = at_same_stage(workspace, cohort)
    earlier = [
        decided(workspace, each, settings.learn_from)
        for each in list_cohorts(workspace)
        if (each.year, each.id) < (cohort.year, cohort.id) and (settings.all_stages or each.id in alike)
    ]
    return [each for each in earlier if each and each.answers]


def revision(workspace: Workspace, selection: Selection | None = None, learn_from: str | None = None) -> str:
    """A key for caches: it changes with the programme's data and with its finished selections.

    Given a selection, only those count that can be its history, so a colleague's finishing changes nothing,
    unless it shows a marker file to date from a later year.
    """
    finished = [each for each in log.list_selections(workspace) if each.finished_at]
    files = []
    if selection:
        years = {cohort.id: cohort.year for cohort in list_cohorts(workspace)}
        files = [each.import_id for each in files_by(file_years(workspace), years.get(selection.cohort_id))]
        earlier = set(takewhile(selection.cohort_id.__ne__, years))
        breeders = (selection.breeder, learn_from, None)
        finished = [each for each in finished if each.cohort_id in earlier and each.breeder in breeders]
    stamps = repr([files, *((each.id, each.finished_at) for each in finished)])
    return f"{workspace.revision()}:{sha256(stamps.encode()).hexdigest()[:16]}"
