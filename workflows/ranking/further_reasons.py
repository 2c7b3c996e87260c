"""What speaks for or against a line beside its traits and family: its text, its parents and its past."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.models.explainer import Contributions
from recommender.problem import Answers, Cohort, answer_columns
from workflows.core.wording import counted
from workflows.ranking.past import TAGGED, tag_in
from workflows.ranking.text_columns import NO_REMARK
from workflows.ranking.training import RankingInputs

NOTICEABLE = 0.08
"""In probit units: enough to move an even chance by three points."""
_PARENTS = 2


class FurtherReasons:
    """Each sentence states a fact about the line. Its weight says on which side that counts."""

    def __init__(self, inputs: RankingInputs, answers: Answers, parts: Contributions) -> None:
        self._inputs, self._problem, self._answers, self._parts = inputs, inputs.problem, answers, parts

    def of(self, at: int, row: int) -> Iterator[tuple[str, float]]:
        """`at` is the row's place in the contributions."""
        parts, cohort = self._parts, self._problem.candidates
        for column in np.flatnonzero(np.abs(parts.categories[at]) >= NOTICEABLE).tolist():
            yield self._text(row, column), parts.categories[at, column]
        if cohort.ancestors is not None:
            # One ancestor may stand in several places, as in a backcross.
            for code in sorted(set(cohort.ancestors[row].tolist()) - {-1}):
                if abs(weight := parts.ancestors[at][cohort.ancestors[row] == code].sum()) >= NOTICEABLE:
                    yield self._descent(row, code), weight
        yield self._verdicts_on_ancestors(row), parts.ancestor_verdicts[at]
        for column, score in enumerate(() if cohort.earlier is None else cohort.earlier[row].tolist()):
            if not np.isnan(score):
                name = self._problem.earlier_names[column]
                level = "near" if abs(score) < 0.4 else "above" if score > 0 else "below"
                yield f"At the last stage, its {name} was {level} average.", parts.earlier[at, column]
        yield self._gaps(row), parts.failed[at]
        yield self._sureness(row), parts.sureness[at]

    def _text(self, row: int, column: int) -> str:
        name, levels = self._problem.text_columns[column]
        code = _given(self._problem.candidates.categories)[row, column]
        if code < 0:
            return ""
        tally = self._tally(lambda cohort: _given(cohort.categories)[:, column] == code)
        if tag := tag_in(name):
            tagged = "tagged" if levels[code] == TAGGED else "not tagged"
            return f"It was {tagged} “{tag}” at the last stage{tally}."
        return f"{name} is {'blank' if levels[code] == NO_REMARK else f'“{levels[code]}”'}{tally}."

    def _descent(self, row: int, code: int) -> str:
        ancestors = _given(self._problem.candidates.ancestors)[row]
        tally = self._tally(lambda cohort: (_given(cohort.ancestors) == code).any(axis=1))
        return f"{self._problem.ancestor_names[code]} is its {_kin(ancestors.tolist().index(code))}{tally}."

    def _verdicts_on_ancestors(self, row: int) -> str:
        cohort = self._problem.candidates
        if cohort.ancestors is None or cohort.ancestor_verdicts is None or cohort.ancestors[row].max() < 0:
            return ""
        said: dict[str, str] = {}
        for place in np.flatnonzero(cohort.ancestor_verdicts[row]).tolist():
            name = self._problem.ancestor_names[cohort.ancestors[row, place]]
            verdict = "accepted" if cohort.ancestor_verdicts[row, place] > 0 else "rejected"
            said.setdefault(name, f"{_kin(place)} {name} was {verdict}")
        return (
            f"Its {', and its '.join(list(said.values())[:2])}."
            if said
            else "No decision on its parents is known."
        )

    def _gaps(self, row: int) -> str:
        if (failed := self._problem.candidates.failed) is None:
            return ""
        if names := [trait.name for trait, gap in zip(self._inputs.traits, failed[row], strict=True) if gap]:
            more = f" or {counted(len(names) - 2, 'other trait')}" if len(names) > 2 else ""
            return f"It has no {(', ' if more else ' or ').join(names[:2])}{more}, which most lines have."
        return "It lacks no trait that the others were measured for."

    def _sureness(self, row: int) -> str:
        known = self._problem.candidates.reliabilities
        if known is None or np.isnan(known[row]).all():
            return ""
        traits = ~np.isnan(known[row])
        surer = known[row, traits].mean() > np.nanmean(known[:, traits], axis=0).mean()
        return f"Its values are {'surer' if surer else 'less sure'} than the cohort's average."

    def _tally(self, alike: Callable[[Cohort], Bools]) -> str:
        verdicts = np.concatenate([accepted[alike(cohort)[rows]] for cohort, rows, accepted in self._decided])
        return (
            f": {verdicts.sum():,} of {counted(len(verdicts), 'such line')} accepted" if len(verdicts) else ""
        )

    @cached_property
    def _decided(self) -> list[tuple[Cohort, Ints, Ints]]:
        rows, accepted, _ = answer_columns(self._answers)
        return [*self._inputs.decided_before, (self._problem.candidates, rows, accepted)]


def _given(codes: Ints | None) -> Ints:
    """Where the problem names columns or ancestors, every cohort has codes for them."""
    assert codes is not None
    return codes


def _kin(place: int) -> str:
    return "parent" if place < _PARENTS else "grandparent"
