"""The first fit of each model beside R, at the paper's 800 + 480 lines and 2,219 markers, on simulated wheat.

Usage: python -m benchmarks.model_speed [peers] [waits]

Each R peer that takes many seconds runs once. Without Rscript on the PATH this stops.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from benchmarks.programmes import case
from benchmarks.timing import cpu_seconds, print_table, r_seconds
from recommender.evaluation.cases import Case, draw_groups, narrowed
from recommender.loop import Loop, best_first
from recommender.models.features import features, training_lines
from recommender.models.registry import DEFAULT_MODEL, MODELS, ranker_type
from recommender.problem import Answer, Predictors, Problem
from recommender.simulation import Design, as_problem, simulate

PEERS = {
    "ranger": (
        "predict(ranger::ranger(x=X, y=factor(y), num.trees=500, sample.fraction=0.5, min.node.size=1, "
        "probability=TRUE, num.threads=1), New, num.threads=1)"
    ),
    "randomForest": "predict(randomForest::randomForest(X, factor(y), sampsize=400), New, type='prob')",
    "BGLR": (
        "BGLR::BGLR(y, 'ordinal', ETA=list(list(X=scale(X, scale=FALSE), model='BRR')), "
        "nIter=12000, burnIn=2000, thin=5, verbose=FALSE)"
    ),
    "cv.glmnet": "predict(glmnet::cv.glmnet(X, y, family='binomial', alpha=1/3, nlambda=1000), New)",
    "one glmnet path": "predict(glmnet::glmnet(X, y, family='binomial', alpha=1/3, nlambda=1000), New)",
}
SETUP = """
for (name in c('ranger', 'randomForest', 'BGLR', 'glmnet')) loadNamespace(name)
colnames(X) <- colnames(New) <- paste0('m', seq_len(ncol(X)))
"""
# Model, what is timed, the peer, and how many times faster than it the model should be.
RACES = [
    (DEFAULT_MODEL, "first fit", "ranger", 1),
    ("forest", "first fit", "randomForest", 15),
    ("forest", "first fit", "ranger", 2),
    ("bayes", "first fit", "BGLR", 20),
    ("elastic-net", "first fit", "cv.glmnet", 2),
    ("elastic-net", "first fit", "one glmnet path", 5),
]


def paper_sized(whole: Case) -> Case:
    random = np.random.default_rng(0)
    history = [(past, draw_groups(past.answers, random)[:50].ravel()) for past in whole.problem.history]
    return narrowed(whole, random.permutation(draw_groups(whole.answers, random)[:60].ravel()), history)


def marker_arrays(problem: Problem) -> dict[str, np.ndarray]:
    (markers,), (lines, accepted, first) = features(problem, Predictors.MARKERS), training_lines(problem)
    new = markers.matrix(first + np.arange(len(problem.candidates)))
    return {"X": markers.matrix(lines), "y": accepted, "New": new}


def own_seconds(sample: Case, model: str) -> dict[str, float]:
    """The default uses traits and markers; the others markers, as their peers do."""
    predictors = Predictors.ALL if model == DEFAULT_MODEL else Predictors.MARKERS
    first = cpu_seconds(lambda: Loop(sample.problem, model, predictors).index(), repeats=3)
    loop = Loop(sample.problem, model, predictors)
    shown = best_first(loop.index(), np.ones(len(sample.selected), bool))
    answers = tuple(Answer(int(row), bool(sample.selected[row])) for row in shown)
    seen = count(60, 50)
    return {"first fit": first, "refit": cpu_seconds(lambda: loop.index(answers[: next(seen)]), repeats=3)}


def races(sample: Case, own: dict[str, dict[str, float]]) -> Iterator[list[object]]:
    arrays, peers = marker_arrays(sample.problem), {}
    for model, step, peer, target in RACES:
        if peer not in peers:
            repeats = 3 if peer in ("ranger", "one glmnet path") else 1
            peers[peer] = r_seconds(PEERS[peer], setup=SETUP, repeats=repeats, **arrays)
        ours = own[model][step]
        yield [f"`{model}`, {step}", ours, peer, peers[peer], f"{peers[peer] / ours:.1f}×", f"{target}×"]


def waits() -> Iterator[list[object]]:
    """The default through four rounds, at the paper's size and at ten times it, with and without history."""
    for times in 1, 10:
        programme = simulate(Design(sizes=tuple(times * size for size in Design().sizes)))
        whole, selected = as_problem(programme), programme.cohorts["2019"].selected
        for problem in whole, replace(whole, history=()):
            loop = Loop(problem)
            shown = best_first(loop.index(), np.ones(len(selected), bool))
            answers = tuple(Answer(int(row), bool(selected[row])) for row in shown)
            refits, updates = [], []
            for end in (round(share * problem.target) for share in (0, 1, 1.75, 2.25)):
                refits.append(cpu_seconds(partial(loop.index, answers[:end])))
                steps = (partial(loop.index, answers[:end], answers[end : end + n]) for n in range(1, 65))
                updates.append(cpu_seconds(partial(_run_all, list(steps))) / 64)
            yield [len(selected), len(problem.history), np.mean(refits[1:]), 1000 * np.mean(updates)]


def _run_all(steps: Iterable[Callable[[], object]]) -> None:
    for step in steps:
        step()


def main(parts: list[str]) -> None:
    for model in MODELS:
        ranker_type(model)
    if "peers" in parts:
        sample = paper_sized(case("simulated_wheat", 2017))
        own = {model: own_seconds(sample, model) for model in MODELS if model != "random"}
        print_table(
            ["Model", "First fit (s)", "Refit (s)"], ([f"`{name}`", *own[name].values()] for name in own)
        )
        print_table(["Model", "Seconds", "Peer", "Seconds", "Faster by", "Target"], races(sample, own))
    if "waits" in parts:
        print_table(["Candidates", "Earlier cohorts", "Refit (s)", "Update after a decision (ms)"], waits())


if __name__ == "__main__":
    main(sys.argv[1:] or ["peers", "waits"])
