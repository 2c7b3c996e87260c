"""One refit of each model beside R, at the paper's 800 + 480 lines and 2,219 markers, on simulated wheat.

Each R peer that takes many seconds runs once. Without Rscript on the PATH this stops.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.programmes import case
from benchmarks.timing import cpu_seconds, print_table, r_seconds
from recommender.evaluation.cases import Case, draw_groups, narrowed
from recommender.loop import Loop, best_first, replay
from recommender.models.features import features, training_lines
from recommender.models.registry import DEFAULT_MODEL, MODELS, ranker_type
from recommender.problem import Answer, Predictors, Problem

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
    (DEFAULT_MODEL, "refit", "ranger", 2),
    (DEFAULT_MODEL, "refit", "randomForest", 40),
    ("forest", "first fit", "randomForest", 15),
    ("forest", "first fit", "ranger", 2),
    ("bayes", "first fit", "BGLR", 20),
    ("elastic-net", "first fit", "cv.glmnet", 2),
    ("elastic-net", "refit", "one glmnet path", 5),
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


def whole_replay(whole: Case) -> list[object]:
    arrays, done = marker_arrays(whole.problem), []
    seconds = cpu_seconds(lambda: done.append(replay(Loop(whole.problem), whole.selected)))
    per_round = seconds / done[0].rounds.max()
    forest = cpu_seconds(partial(RandomForestClassifier(500, max_samples=0.5).fit, arrays["X"], arrays["y"]))
    return [per_round, forest, per_round / forest, "under 0.5"]


def one_decision(large: Case) -> list[object]:
    loop = Loop(large.problem)
    shown = best_first(loop.index(), np.ones(len(large.selected), bool))[:51]
    answers = tuple(Answer(int(row), bool(large.selected[row])) for row in shown)
    seen = count(1)
    return [
        len(large.selected),
        1000 * cpu_seconds(lambda: loop.index((), answers[: next(seen)]), len(answers)),
    ]


def main() -> None:
    for model in MODELS:
        ranker_type(model)
    whole = case("simulated_wheat", 2017)
    sample = paper_sized(whole)
    own = {model: own_seconds(sample, model) for model in MODELS if model != "random"}
    print_table(["Model", "First fit (s)", "Refit (s)"], ([f"`{name}`", *own[name].values()] for name in own))
    print_table(["Model", "Seconds", "Peer", "Seconds", "Faster by", "Target"], races(sample, own))
    header = ["Replay of 2017, a round (s)", "scikit-learn forest (s)", "Ratio", "Target"]
    print_table(header, [whole_replay(whole)])
    large = case("simulated_wheat", 2019)
    print_table(["Candidates", "Update after one decision (ms)"], [one_decision(large)])


if __name__ == "__main__":
    main()
