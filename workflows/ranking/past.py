"""What lines bring to their cohort: their ancestors, and their results and tags at earlier stages."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.problem import ANCESTORS, standardise
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import FIRST_YEAR, list_cohorts, load_cohort
from workflows.catalogue.pedigree import Parents, Pedigree, load_pedigree, parents_of
from workflows.core.workspace import Workspace
from workflows.ranking.leaks import FileVerdicts
from workflows.ranking.text_columns import TextCells
from workflows.selections.history import DecidedCohort, decided

TAGGED, UNTAGGED = "yes", "no"
_TAG_HEADING = "Earlier tag: "
_NOBODY: Parents = (None, None)


class Past:
    """Each of `cohorts` is told only of what came before it. The last of them is the one to be ranked."""

    def __init__(
        self, workspace: Workspace, cohorts: Sequence[DecidedCohort], learn_from: str | None
    ) -> None:
        self._workspace, self._cohorts, self._learn_from = workspace, cohorts, learn_from
        self._decided: dict[int, DecidedCohort | None] = {each.data.info.id: each for each in cohorts[:-1]}
        self._earlier = [
            load_cohort(workspace, info.id)
            for info in list_cohorts(workspace)
            if _order(info) < _order(cohorts[-1].data.info)
        ]

    def ancestors(self) -> tuple[tuple[str, ...], list[Ints], list[Ints]]:
        """The ancestors' names, and for each cohort its lines' ancestors and the verdicts on those."""
        named = [self._ancestors_of(each) for each in self._cohorts]
        names = tuple(sorted({name for rows in named for row in set(rows) for name in row if name}))
        code: dict[str | None, int] = {name: place for place, name in enumerate(names)}
        line_ids = np.array([self._pedigree.line_ids.get(name, -1) for name in names], dtype=int)
        codes, verdicts = [], []
        for cohort, rows in zip(self._cohorts, named, strict=True):
            coded = {row: [code.get(name, -1) for name in row] for row in set(rows)}
            codes.append(np.array([coded[row] for row in rows], dtype=int).reshape(-1, ANCESTORS))
            verdicts.append(np.append(self._verdicts(line_ids, cohort), 0)[codes[-1]])
        return names, codes, verdicts

    def results(self) -> tuple[tuple[str, ...], list[Floats]]:
        """The traits that the last cohort's lines bring, and for each cohort its lines' scores in them."""
        sources = (earlier for earlier, *_ in self._last_stages(self._cohorts[-1]))
        by_trait = {trait.trait_id: trait for earlier in sources for trait in reversed(earlier.traits)}
        traits = sorted(by_trait.values(), key=lambda trait: trait.name)
        tables = []
        for cohort in self._cohorts:
            table = np.full((len(cohort.rows), len(traits)), np.nan)
            for earlier, rows, there in self._last_stages(cohort) if traits else ():
                table[rows] = _scores_known_by(earlier, cohort.data.info.year, traits)[there]
            table[:, FileVerdicts.of(cohort).written_afterwards(table)] = np.nan
            tables.append(table)
        known = ~np.isnan(tables[-1]).all(axis=0)
        names = tuple(trait.name for trait, used in zip(traits, known, strict=True) if used)
        return names, [table[:, known] for table in tables]

    def tags(self) -> list[dict[str, TextCells]]:
        """For each cohort, a text column for each tag that some of the last cohort's lines were given."""
        wanted = sorted({tag for tags in self._tags_of(self._cohorts[-1]) for tag in tags or ()})
        given = [self._tags_of(cohort) if wanted else [] for cohort in self._cohorts]
        return [
            {
                f"{_TAG_HEADING}{tag}": [
                    None if tags is None else TAGGED if tag in tags else UNTAGGED for tags in own
                ]
                for tag in wanted
            }
            for own in given
        ]

    @cached_property
    def _pedigree(self) -> Pedigree:
        return load_pedigree(self._workspace, self._cohorts[-1].data.info.year)

    def _ancestors_of(self, cohort: DecidedCohort) -> list[tuple[str | None, ...]]:
        """A parent counts only if it was known in the cohort's own year, and not just for the kept lines."""
        data, verdicts = cohort.data, FileVerdicts.of(cohort)
        stated = {origin: tuple(map(bool, parents_of(origin))) for origin in set(data.origins)}
        known: Bools = np.array([stated[data.origins[row]] for row in cohort.rows], dtype=bool).reshape(-1, 2)
        known[np.isin(data.line_ids[cohort.rows], list(data.families_filled_in))] = False
        known &= [not verdicts.filled_for_kept(side) for side in known.T]
        if not known.any():
            return [_NOBODY * 3] * len(known)
        parents, found = self._pedigree.parents, []
        for name, sides in zip(cohort.names, known.tolist(), strict=True):
            own = [
                each if side else None for each, side in zip(parents.get(name, _NOBODY), sides, strict=True)
            ]
            found.append((*own, *(grand for each in own for grand in parents.get(each or "", _NOBODY))))
        return found

    def _verdicts(self, line_ids: Ints, cohort: DecidedCohort) -> Ints:
        """+1 for a line that had ever been accepted before the cohort, and -1 for one only ever rejected."""
        accepted, rejected = np.zeros((2, len(line_ids)), dtype=bool)
        for earlier in self._before(cohort):
            if np.isin(line_ids, earlier.line_ids).any() and (then := self._decisions(earlier)):
                for found, way in ((accepted, True), (rejected, False)):
                    rows = [answer.row for answer in then.answers if answer.accepted == way]
                    found |= np.isin(line_ids, earlier.line_ids[then.rows[rows]])
        return np.where(accepted, 1, -rejected.astype(int))

    def _tags_of(self, cohort: DecidedCohort) -> list[tuple[str, ...] | None]:
        """By row; None for a line that was not decided at an earlier stage."""
        found: list[tuple[str, ...] | None] = [None] * len(cohort.rows)
        for earlier, rows, there in self._last_stages(cohort):
            standings = then.standings if (then := self._decisions(earlier)) else {}
            for row, entry in zip(rows.tolist(), earlier.entry_ids[there].tolist(), strict=True):
                found[row] = standings[entry].tags if entry in standings else None
        return found

    def _last_stages(self, cohort: DecidedCohort) -> Iterator[tuple[CohortData, Ints, Ints]]:
        """Each cohort that some of the lines were last in, with their rows here and there."""
        line_ids = cohort.data.line_ids[cohort.rows]
        waiting = np.ones(len(line_ids), dtype=bool)
        for earlier in reversed(self._before(cohort)):
            _, rows, there = np.intersect1d(line_ids, earlier.line_ids, True, return_indices=True)
            if (new := waiting[rows]).any():
                waiting[rows] = False
                yield earlier, rows[new], there[new]

    def _before(self, cohort: DecidedCohort) -> list[CohortData]:
        return [each for each in self._earlier if _order(each.info) < _order(cohort.data.info)]

    def _decisions(self, cohort: CohortData) -> DecidedCohort | None:
        if cohort.info.id not in self._decided:
            self._decided[cohort.info.id] = decided(self._workspace, cohort.info, self._learn_from)
        return self._decided[cohort.info.id]


def tag_in(heading: str) -> str:
    """The tag that a text column stands for; empty for a column of the breeder's own."""
    return heading.removeprefix(_TAG_HEADING) if heading.startswith(_TAG_HEADING) else ""


def _order(cohort: CohortInfo) -> tuple[int, int]:
    return cohort.year, cohort.id


def _scores_known_by(earlier: CohortData, year: int, traits: list[TraitColumn]) -> Floats:
    """(entries, traits) without any prediction that may rest on plots of the later cohort's year or after."""
    runs = earlier.last_years
    dated = earlier.info.year >= FIRST_YEAR
    versions = [
        each for each in earlier.versions if each not in runs or (dated and (runs[each] or year) < year)
    ]
    scores = standardise(earlier.table(versions), among=~earlier.is_check)
    places = {earlier.columns[at].trait_id: at for at in reversed(earlier.on_show)}
    columns = [places.get(trait.trait_id, -1) for trait in traits]
    return np.pad(scores, ((0, 0), (0, 1)), constant_values=np.nan)[:, columns]
