"""The default: the joint model, with a second opinion from a forest and an elastic net.

Each of them has as much say as it earned in the programme's history: by how far its opinion of lines that it
had not seen foretold the decisions that the joint model got wrong. Their sum enters the joint model as one
more effect, which this season's decisions can strengthen or weaken. So the index stays calibrated.

Those two know only history, so each refit also looks for major genes in this selection's answers.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.special import ndtri

from recommender.arrays import Bools, Floats, Ints
from recommender.models.elastic_net import net_probability, tune_net
from recommender.models.features import Features, available, marker_features, training_lines
from recommender.models.forest import forest_probability
from recommender.models.genes import major_gene_effects
from recommender.models.joint import Joint
from recommender.models.joint.encoding import Part
from recommender.models.joint.history import thinned
from recommender.models.joint.mixture import Mixture, in_order_of
from recommender.models.probit import evidence
from recommender.problem import Answers, Predictors, answer_columns

MOST_ANSWERS = 1500
"""The latest of history, which bounds the wait."""
FEWEST_OF_A_KIND = 10
FOLDS = 3
TREES = 100
"""Enough for a minority vote."""
SAY_SD = 0.15
"""Before history has spoken, of the probit units that one standard deviation of an opinion is worth."""

Classifier = Callable[[Floats, Bools, Floats], Floats]


class Combined(Joint):
    _genes: tuple[Answers, Floats | None] = ((), None)

    def mixture(self, settled: Answers, recent: Answers) -> Mixture:
        mixture = super().mixture(settled, recent)
        if self._genes[0] != settled:
            self._genes = settled, self._major_genes(settled)
        return mixture if self._genes[1] is None else replace(mixture, genes=self._genes[1])

    def _major_genes(self, settled: Answers) -> Floats | None:
        """They deal the round's chances to other lines and change none, so the count of lines left holds."""
        if not (settled and self.encoding.columns(Part.MARKERS).size):
            return None
        start, first = self._round(settled).likeliest, sum(len(past.cohort) for past in self.problem.history)
        rows, accepted, _ = answer_columns(thinned(settled, MOST_ANSWERS))
        pending = np.delete(np.arange(len(start.margin)), answer_columns(settled)[0])
        effects = major_gene_effects(
            marker_features(self.problem),
            first + rows,
            2.0 * accepted - 1,
            (start.margin * start.spread)[rows],
            first + pending,
        )
        if not effects.any():
            return None
        change, margin = np.zeros(len(start.margin)), start.margin[pending]
        change[pending] = in_order_of(margin + effects / start.spread[pending], margin) - margin
        return change

    def second_opinion(self, predictors: Predictors, seed: int) -> Floats:
        problem, history = self.problem, self.history
        if history is None:
            return super().second_opinion(predictors, seed)
        lines, accepted, first = training_lines(problem)
        cohorts = np.searchsorted(np.cumsum([len(past.cohort) for past in problem.history]), lines, "right")
        families = np.concatenate([past.cohort.families for past in problem.history])[lines]
        # In this order a fold holds whole seasons, or else whole families.
        latest = np.lexsort((families, cohorts))[-MOST_ANSWERS:]
        lines, accepted, cohorts = lines[latest], accepted[latest], cohorts[latest]
        foreseen = history.held_out[latest]
        expected = self.encoding.cohorts[-1].features @ history.mean

        past, now = [], []
        for kind in available(problem, predictors):
            for tested, new in _opinions(kind, lines, accepted, first, seed):
                past.append(np.zeros(len(lines)))
                for own in cohorts == np.unique(cohorts)[:, None]:
                    past[-1][own] = _news(tested[own], foreseen[own])
                now.append(_news(new, expected))
        if not past:
            return super().second_opinion(predictors, seed)
        opinion: Floats = earned_weights(np.array(past), accepted, foreseen) @ np.array(now)
        return opinion


def earned_weights(opinions: Floats, accepted: Bools, foreseen: Floats) -> Floats:
    """What to add of each of (models, lines) `opinions` to the probits that were `foreseen`.

    Each is one standard error less than it seems to deserve, so luck earns little, and none is below 0.
    """
    precision, shift = evidence(2.0 * accepted - 1, foreseen, np.zeros(len(accepted)))
    information = (opinions * precision) @ opinions.T
    root = cholesky(information + np.eye(len(opinions)) / SAY_SD**2)
    pull = opinions @ (shift - precision * foreseen) - np.sqrt(information.diagonal())
    weights: Floats = nnls(root, solve_triangular(root, pull, trans="T"))[0]
    return weights


def _opinions(
    kind: Features, lines: Ints, accepted: Bools, first: int, seed: int
) -> Iterator[tuple[Floats, Floats]]:
    """Each model's probits of the decided `lines`, each unseen, and of the candidates. NaN without data."""
    usable, asked = kind.known[lines], kind.known[first:]
    outcome = accepted[usable]
    folds = np.arange(len(outcome)) * FOLDS // max(len(outcome), 1) == np.arange(FOLDS)[:, None]
    if min(np.bincount(outcome[~fold], minlength=2).min() for fold in folds) < FEWEST_OF_A_KIND:
        return
    train, test = kind.matrix(lines[usable]), kind.matrix(first + np.flatnonzero(asked))
    models: list[Classifier] = [
        partial(forest_probability, seed=seed, trees=TREES),
        partial(net_probability, tune_net(train, outcome)),
    ]
    for model in models:
        tested, new = np.full(len(lines), np.nan), np.full(len(asked), np.nan)
        tested[usable] = np.concatenate([model(train[~fold], outcome[~fold], train[fold]) for fold in folds])
        new[asked] = model(train, outcome, test)
        yield ndtri(tested.clip(0.01, 0.99)), ndtri(new.clip(0.01, 0.99))


def _news(opinion: Floats, known: Floats) -> Floats:
    """What the opinion says beyond `known`, in its own standard deviations; 0 for a line that it lacks."""
    news, given = np.zeros(len(opinion)), ~np.isnan(opinion)
    if given.sum() > 2 and (spread := opinion[given].std()) > 1e-6:
        design = np.column_stack([np.ones(given.sum()), known[given]])
        news[given] = (opinion[given] - design @ np.linalg.lstsq(design, opinion[given])[0]) / spread
    return news
