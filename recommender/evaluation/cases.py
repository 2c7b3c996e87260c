"""A decided cohort to test on, and samples of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.problem import Answer, Answers, Cohort, PastCohort, Problem, answer_columns

GROUP = 8
"""The paper samples at a selection intensity of 12.5%: one accepted line with every seven rejected."""


@dataclass(frozen=True, eq=False)
class Case:
    """A cohort as it stood before selection, and what the breeder then did."""

    name: str
    problem: Problem
    selected: Bools
    """(candidates,) whether the breeder accepted each line."""
    unreviewed: Bools | None = None
    """(candidates,) the lines without an answer, if there are any. No evaluation counts them."""

    @property
    def answers(self) -> Answers:
        rows = range(len(self.selected)) if self.unreviewed is None else np.flatnonzero(~self.unreviewed)
        return tuple(Answer(int(row), bool(self.selected[row])) for row in rows)


def count_groups(answers: Answers) -> int:
    accepted = sum(answer.accepted for answer in answers)
    return min(accepted, (len(answers) - accepted) // (GROUP - 1))


def draw_groups(answers: Answers, random: np.random.Generator) -> Ints:
    """(groups, 8) rows in random order, as many as the answers allow, each led by its accepted line."""
    rows, accepted, _ = random.permutation(answer_columns(answers).T).T
    yes, no = rows[accepted == 1], rows[accepted == 0]
    count = count_groups(answers)
    return np.column_stack([yes[:count], no[: count * (GROUP - 1)].reshape(count, GROUP - 1)])


def narrowed(case: Case, candidates: Ints, history: Sequence[tuple[PastCohort, Ints]]) -> Case:
    """The case with only these rows, in this order. Traits stay standardised on their whole cohorts."""
    parts = [*((past.cohort, rows) for past, rows in history), (case.problem.candidates, candidates)]
    genotyped = np.unique(np.concatenate([cohort.genotypes[rows] for cohort, rows in parts]))
    genotyped = genotyped[genotyped >= 0]

    def part(cohort: Cohort, rows: Ints) -> Cohort:
        genotypes = np.where(cohort.genotypes[rows] < 0, -1, genotyped.searchsorted(cohort.genotypes[rows]))
        return replace(cohort.only(rows), genotypes=genotypes)

    def past_part(past: PastCohort, rows: Ints) -> PastCohort:
        place = {row: number for number, row in enumerate(rows.tolist())}
        answers = tuple(each._replace(row=place[each.row]) for each in past.answers if each.row in place)
        return PastCohort(part(past.cohort, rows), answers)

    selected = case.selected[candidates]
    problem = replace(
        case.problem,
        candidates=part(case.problem.candidates, candidates),
        history=tuple(past_part(past, rows) for past, rows in history if len(rows)),
        calls=case.problem.calls[genotyped],
        target=int(selected.sum()),
    )
    return Case(case.name, problem, selected)


def thinned(case: Case, most_candidates: int, most_history: int, random: np.random.Generator) -> Case:
    """The reviewed lines, at their own rate of acceptance, and the latest history, within these sizes."""
    rows, accepted, _ = random.permutation(answer_columns(case.answers).T).T
    share = min(1, most_candidates / len(rows))
    kept = [kind[: int(np.ceil(share * len(kind)))] for kind in (rows[accepted == 1], rows[accepted == 0])]

    history: list[tuple[PastCohort, Ints]] = []
    for past in reversed(case.problem.history):
        count = round(len(past.cohort) * min(1, most_history / max(len(past.answers), 1)))
        history.insert(0, (past, np.sort(random.permutation(len(past.cohort))[:count])))
        most_history = max(most_history - len(past.answers), 0)
    return narrowed(case, np.sort(np.concatenate(kept)), history)
