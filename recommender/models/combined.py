"""The default: the joint model, with a second opinion from a forest and an elastic net at each refit.

Each opinion is set against the part of the joint model that had the same data, so what only that model knows,
such as this season's families, keeps its weight. The others do not know that only the top lines were
reviewed, so they may deal its probabilities to other lines but not change them. That keeps them calibrated.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from recommender.arrays import Bools, Floats, Ints
from recommender.models.elastic_net import ElasticNet
from recommender.models.features import available, training_lines
from recommender.models.forest import Forest, forest_probability
from recommender.models.genes import major_gene_effects
from recommender.models.joint import Joint
from recommender.models.joint.encoding import Part
from recommender.models.joint.rounds import RoundPosterior
from recommender.problem import Answers, PastCohort, Predictors, Problem, answer_columns

MOST_ANSWERS = 1500
"""Of history, and again of this selection, that the others are given: it bounds the wait at a refit."""
HALF_TRUST_ANSWERS = 150
"""With this many answers to learn from, forest and net get half their weight."""
TRAIT_WEIGHTS_IF_STRAIGHT = np.array([0.08, 0.35])
TRAIT_WEIGHTS_IF_BENT = np.array([0.45, 0.0])
"""Of the forest and the net. A net cannot draw a culling limit, and a forest draws it well."""
MARKER_WEIGHTS = np.array([0.15, 0.6])
"""These add to the joint model's markers, which has only their leading components."""
TREES = 150
"""Enough for a minority vote."""


class _SmallForest(Forest):
    def probability(self, tuning: None, train: Floats, accepted: Bools, test: Floats) -> Floats:
        return forest_probability(train, accepted, test, self.seed, TREES)


class Combined(Joint):
    def __init__(self, problem: Problem, predictors: Predictors, seed: int) -> None:
        super().__init__(problem, predictors, seed)
        latest = replace(problem, history=_latest(problem.history))
        self._past_answers = sum(len(past.answers) for past in latest.history)
        self._kinds = {kind.kind: kind for kind in available(problem, predictors)}
        self._members = {
            kind: (_SmallForest(latest, kind, seed), ElasticNet(latest, kind, seed)) for kind in self._kinds
        }
        self._opinions: tuple[tuple[Answers, Floats], ...] = ()

    def second_opinion(self, settled: Answers) -> Floats:
        for answers, known in self._opinions:
            if answers == settled:
                return known
        new = self._blend(settled)
        self._opinions = ((settled, new), *self._opinions[:1])
        return new

    def _blend(self, settled: Answers) -> Floats:
        start = self.round(settled).start
        # A forest remembers the lines it has trained on, so it is only asked about the others.
        pending = np.delete(np.arange(len(start.margin)), [answer.row for answer in settled])
        change = np.zeros(len(start.margin))
        if not len(pending):
            return change
        taught = _thinned(settled, MOST_ANSWERS)
        answers = self._past_answers + len(taught)
        trust = answers / (answers + HALF_TRUST_ANSWERS)

        def part(weights: Floats, *parts: Part) -> Floats:
            return (self.encoding.effects(weights, *parts) / start.spread)[pending]

        def opinions(kind: Predictors) -> list[Floats]:
            return [_standard(_probit(member.index(taught, ())[pending])) for member in self._members[kind]]

        own = blend = start.margin[pending]
        if Predictors.TRAITS in self._kinds:
            # The others learn mostly from history, so this season's change of priorities is kept out of it.
            lasting = self.history.mean if self.history else start.posterior.mean
            traits, bent = part(lasting, Part.SLOPES, Part.BENDS), self._bent_share(start.posterior.mean)
            weights = trust * ((1 - bent) ** 2 * TRAIT_WEIGHTS_IF_STRAIGHT + bent * TRAIT_WEIGHTS_IF_BENT)
            mixed = (1 - weights.sum()) * _standard(traits) + weights @ opinions(Predictors.TRAITS)
            blend = blend + traits.std() * (_standard(mixed) - _standard(traits))
        if Predictors.MARKERS in self._kinds:
            blend = blend + part(start.posterior.mean, Part.MARKERS).std() * trust * (
                MARKER_WEIGHTS @ opinions(Predictors.MARKERS)
            )
            blend = blend + self._major_genes(start, taught, pending) / start.spread[pending]
        change[pending] = _in_order_of(blend, own) - own
        return change

    def _major_genes(self, start: RoundPosterior, taught: Answers, pending: Ints) -> Floats:
        lines, accepted, first = training_lines(self.problem)
        rows, kept, _ = answer_columns(taught)
        history = zip(self.encoding.cohorts, self.problem.history, strict=False)
        answered = [each.answered(past.answers)[0] for each, past in history if past.answers]
        posteriors = self.history.posteriors if self.history else []
        appeal = [posterior.appeal(each) for posterior, each in zip(posteriors, answered, strict=True)]
        appeal.append((start.margin * start.spread)[rows])
        latest = slice(-(MOST_ANSWERS + len(taught)), None)
        return major_gene_effects(
            self._kinds[Predictors.MARKERS],
            np.append(lines, first + rows)[latest],
            2.0 * np.append(accepted, kept)[latest] - 1,
            np.concatenate(appeal)[latest],
            first + pending,
        )

    def _bent_share(self, weights: Floats) -> float:
        """0 for a breeder who weighs traits against each other, and 1 once bends matter half as much."""
        bends, slopes = (self.encoding.effects(weights, part).var() for part in (Part.BENDS, Part.SLOPES))
        return float(min(2 * bends / max(slopes, 1e-9), 1))


def _latest(history: tuple[PastCohort, ...]) -> tuple[PastCohort, ...]:
    kept: list[PastCohort] = []
    room = MOST_ANSWERS
    for past in reversed(history):
        if room > 0:
            kept.append(replace(past, answers=_thinned(past.answers, room)))
            room -= len(past.answers)
    return tuple(reversed(kept))


def _thinned(answers: Answers, most: int) -> Answers:
    """Evenly spaced, so that the share of accepts stays."""
    if len(answers) <= most:
        return answers
    return tuple(answers[place] for place in np.arange(most) * len(answers) // most)


def _in_order_of(order: Floats, values: Floats) -> Floats:
    """The same values, the highest going to the highest in `order`. Ties share theirs."""
    _, place, counts = np.unique(order, return_inverse=True, return_counts=True)
    dealt: Floats = (np.add.reduceat(np.sort(values), np.cumsum(counts) - counts) / counts)[place]
    return dealt


def _standard(values: Floats) -> Floats:
    spread = values.std()
    standard: Floats = (values - values.mean()) / spread if spread > 1e-9 else np.zeros(len(values))
    return standard


def _probit(index: Floats) -> Floats:
    probit: Floats = ndtri(index.clip(1e-12, 1 - 1e-12))
    return probit
