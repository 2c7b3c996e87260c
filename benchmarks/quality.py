"""The default model against the paper's, on the shared programmes and on simulated breeders.

Usage: python -m benchmarks.quality [shared] [parts] [text]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from benchmarks.programmes import SCORED, cases
from benchmarks.timing import print_table
from recommender.arrays import Bools, Floats
from recommender.evaluation.metrics import auc, work_saved
from recommender.loop import PAPER_ROUNDS, Loop, best_first, replay
from recommender.models.joint.encoding import Part
from recommender.models.joint.priors import EXPECTED
from recommender.problem import Cohort, Predictors, Problem, answer_columns, standardise
from recommender.rounds import RoundRule, Rounds
from recommender.simulation.sheets import Manner, SimulatedSheet, simulated_sheet

RIVALS = "bayes", "elastic-net", "forest", "neural"
SHEET = "sheet"
"""All predictors, and the text columns and failed traits as further traits."""
OPTIONAL = {
    "sibs and series": (Part.SIBS, Part.FAMILY_SIZE, Part.SERIES),
    "text and failed traits": (Part.CATEGORIES, Part.FAILURE, Part.FAILED_TRAITS),
    "curves": (Part.BENDS,),
    "changes of mind": (Part.FORMER_SLOPES,),
}
SEEDS = range(100, 120)


def descriptor_columns(problem: Problem, cohort: Cohort) -> Floats:
    """A column of 0 and 1 for each level of a text column, and for each trait that may fail."""
    columns: list[Bools | Floats] = [np.empty((len(cohort), 0))]
    if cohort.categories is not None:
        pairs = zip(cohort.categories.T, problem.text_columns, strict=True)
        columns += [codes[:, None] == np.arange(len(column.levels)) for codes, column in pairs]
    columns.append(np.zeros(cohort.scores.shape) if cohort.failed is None else cohort.failed)
    return np.hstack(columns, dtype=float)


def with_descriptors_as_traits(problem: Problem) -> Problem:
    def widened(cohort: Cohort) -> Cohort:
        values = np.hstack([cohort.values, more := descriptor_columns(problem, cohort)])
        return replace(cohort, values=values, scores=np.hstack([cohort.scores, standardise(more)]))

    candidates = widened(problem.candidates)
    return replace(
        problem,
        candidates=candidates,
        history=tuple(replace(past, cohort=widened(past.cohort)) for past in problem.history),
        directions=np.pad(problem.directions, (0, candidates.scores.shape[1] - len(problem.directions))),
    )


def inputs_for(programme: str) -> list[str]:
    problems = [case.problem for case in cases(programme)]
    described = any(descriptor_columns(each, each.candidates).any() for each in problems)
    return [*(Predictors if problems[0].calls.size else [Predictors.ALL]), *[SHEET] * described]


def replayed(programme: str, model: str, inputs: str) -> Floats:
    """The mean AUC and work saved."""
    found = []
    for case in cases(programme):
        problem = with_descriptors_as_traits(case.problem) if inputs == SHEET else case.problem
        loop = Loop(problem, model, Predictors.ALL if inputs == SHEET else Predictors(inputs))
        hits = case.selected[replay(loop, case.selected).rows]
        found.append((auc(hits), work_saved(hits)))
    means: Floats = np.mean(found, axis=0)
    return means


@cache
def scores(model: str) -> Floats:
    """(programmes, 2) a rival gets whichever inputs suit it best, for each programme and measure."""
    tried = {name: inputs_for(name) if model in RIVALS else [Predictors.ALL] for name in SCORED}
    return np.array(
        [np.max([replayed(name, model, each) for each in tried[name]], axis=0) for name in SCORED]
    )


def row(name: str, table: Floats) -> list[str]:
    cells = [f"{area:.3f} / {saved:.3f}" for area, saved in table]
    return [name, *cells, f"{table[:, 0].mean():.4f}", f"{table[:, 1].sum():.3f}"]


def shared_rows() -> Iterator[list[str]]:
    for model in ("combined", "joint", *RIVALS):
        yield row(f"`{model}`", scores(model))
    best, ours = np.max([scores(model) for model in RIVALS], axis=0), scores("combined")[:, 1]
    yield row("Best rival", best)
    yield [
        "Ratio",
        *(f"{each:.2f}×" for each in ours / best[:, 1]),
        "",
        f"{ours.sum() / best[:, 1].sum():.2f}×",
    ]


def part_rows() -> Iterator[list[str]]:
    """`joint` without each part, and on each programme the variant that is best on the other five."""
    variants = {"Whole": scores("joint")}
    for name, parts in OPTIONAL.items():
        muted = {part: EXPECTED[part]._replace(lasting=1e-8, seasonal=1e-8, mean=0) for part in parts}
        with patch.dict(EXPECTED, muted):
            variants[f"Without {name}"] = scores.__wrapped__("joint")
    yield from (row(name, table) for name, table in variants.items())
    tables = np.array(list(variants.values()))
    chosen = (tables[:, :, 0].sum(axis=1, keepdims=True) - tables[:, :, 0]).argmax(axis=0)
    yield ["Chosen on the others", *(list(variants)[at] for at in chosen), "", ""]
    yield row("On the one left out", tables[chosen, range(len(SCORED))])


def logistic_orders(sheet: SimulatedSheet) -> tuple[Bools, Bools]:
    """A logistic regression on every column: its first ranking, and its order when refitted each round."""
    problem = sheet.problem

    def columns(cohort: Cohort) -> Floats:
        assert cohort.ancestors is not None
        parents = (cohort.ancestors[:, :2, None] == np.arange(len(problem.ancestor_names))).sum(axis=1)
        return np.hstack([cohort.scores, descriptor_columns(problem, cohort), parents])

    past = np.vstack([columns(each.cohort) for each in problem.history])
    outcome = np.concatenate([answer_columns(each.answers)[1] for each in problem.history])
    now, rounds = columns(problem.candidates), Rounds(RoundRule(int(sheet.selected.sum())))
    model = LogisticRegression(C=_penalty(past, outcome), max_iter=500)
    rankings, seen = [], np.empty(0, int)
    while rounds.accepted < rounds.rule.target and rounds.number <= PAPER_ROUNDS:
        model.fit(np.vstack([past, now[seen]]), np.append(outcome, sheet.selected[seen]))
        rankings.append(best_first(model.decision_function(now), ~np.isin(range(len(now)), seen)))
        seen = np.append(seen, shown := rankings[-1][: rounds.size])
        rounds.decide([(int(at), bool(sheet.selected[at])) for at in shown])
    return sheet.selected[rankings[0]], sheet.selected[np.append(seen, rankings[-1][len(shown) :])]


def _penalty(columns: Floats, outcome: Floats) -> float:
    search = GridSearchCV(LogisticRegression(max_iter=500), {"C": [0.3, 1, 3, 10]}, scoring="neg_log_loss")
    return float(search.fit(columns, outcome).best_params_["C"])


def text_rows() -> Iterator[list[object]]:
    for seasons in (1, 3):
        found = []
        for seed in SEEDS:
            sheet = simulated_sheet(Manner.TEXT, (300,) * seasons + (400,), seed)
            loop = Loop(sheet.problem)
            ours = np.argsort(-loop.index()), replay(loop, sheet.selected).rows
            found.append([*(auc(sheet.selected[rows]) for rows in ours), *map(auc, logistic_orders(sheet))])
        yield [seasons, *(f"{mean:.3f}" for mean in np.mean(found, axis=0)[[0, 2, 1, 3]])]


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["shared", "parts", "text"]
    print("AUC of the review order / work saved at 90% of the picks")
    for table, rows in (("shared", shared_rows), ("parts", part_rows)):
        if table in wanted:
            print_table(["Model", *SCORED, "Mean AUC", "Work saved, summed"], rows())
    if "text" in wanted:
        print_table(["Earlier cohorts", "First ranking", "Logistic", "Whole review", "Logistic"], text_rows())
