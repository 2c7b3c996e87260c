"""The joint model as the loop and the review card use it."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from recommender.arrays import Floats, Ints
from recommender.models.directions import has_both_answers, starting_index
from recommender.models.explainer import Contributions, LinesLeft
from recommender.models.features import features
from recommender.models.joint.encoding import Part, encode
from recommender.models.joint.lasting import LastingIndex, lasting_index
from recommender.models.joint.priors import fit_history, season_prior
from recommender.models.joint.relatives import Relatives
from recommender.models.joint.remaining import lines_left
from recommender.models.joint.rounds import Round, RoundPosterior
from recommender.problem import ANCESTORS, Answers, Predictors, Problem

SUREST_MARGIN = 8.0
"""Beyond it a probability would round to 1, and lines would tie."""


class Joint:
    learns_per_decision: ClassVar[bool] = True

    def __init__(self, problem: Problem, predictors: Predictors, seed: int) -> None:
        features(problem, predictors)  # Refuses predictors that no candidate has.
        self.problem = problem
        self.encoding = encode(problem, predictors)
        self._lines = self.encoding.cohorts[-1]
        self.history = fit_history(problem, self.encoding)
        self._prior = season_prior(problem, self.encoding, self.history)
        self._rounds: tuple[Round, ...] = ()
        self._uses_traits = predictors != Predictors.MARKERS

    def index(self, settled: Answers, recent: Answers) -> Floats:
        index: Floats = ndtr(self._margin(settled, recent))
        return index

    def contributions(self, settled: Answers, recent: Answers, rows: Ints) -> Contributions:
        current = self.round(settled).after(recent)
        return replace(
            self._terms(current, rows),
            other_models=(self._margin(settled, recent) - current.margin)[rows],
            relatives=self._relatives.nearest(settled + recent, rows),
        )

    def terms(self, answers: Answers) -> Contributions:
        """Of every candidate, under `supposing`. The spread of a column is that part's whole effect."""
        return self._terms(self.supposing(answers), np.arange(len(self.problem.candidates)))

    def lasting_index(self, answers: Answers) -> LastingIndex:
        """After history and these answers on the candidates."""
        return lasting_index(
            self.problem, self.encoding, Round(self.encoding, self._prior, answers, in_sequence=False)
        )

    def _terms(self, current: RoundPosterior, rows: Ints) -> Contributions:
        encoding, problem = self.encoding, self.problem
        spread = current.spread[rows]
        terms = self._lines.features[rows] * current.posterior.mean / spread[:, None]
        return Contributions(
            rows=rows,
            base=terms[:, 0],
            traits=terms @ (encoding.sources[:, None] == np.arange(len(self.problem.directions))),
            sibs=terms[:, encoding.columns(Part.SIBS)].sum(axis=1),
            family_size=terms[:, encoding.columns(Part.FAMILY_SIZE)].sum(axis=1),
            series=terms[:, encoding.columns(Part.SERIES)].sum(axis=1),
            family=current.posterior.family_effects()[self._lines.families[rows]] / spread,
            markers=terms[:, encoding.columns(Part.MARKERS)].sum(axis=1),
            other_models=np.zeros(len(rows)),
            relatives=[()] * len(rows),
            categories=np.zeros((len(rows), len(problem.text_columns))),
            ancestors=np.zeros((len(rows), ANCESTORS)),
            ancestor_verdicts=np.zeros(len(rows)),
            earlier=np.zeros((len(rows), len(problem.earlier_names))),
            failed=np.zeros(len(rows)),
            sureness=np.zeros(len(rows)),
        )

    def lines_left(self, settled: Answers, recent: Answers, unreviewed: Ints) -> LinesLeft:
        current = self.round(settled).after(recent)
        return lines_left(self._lines, current, self._margin(settled, recent), unreviewed)

    def supposing(self, answers: Answers) -> RoundPosterior:
        """The joint model's own, had these been the only answers, in no order. It leaves the rounds alone."""
        return Round(self.encoding, self._prior, answers, in_sequence=False).start

    def round(self, settled: Answers) -> Round:
        """The round before is kept too, for an undo across a refit."""
        for known in self._rounds:
            if known.settled == settled:
                return known
        new = Round(self.encoding, self._prior, settled)
        self._rounds = (new, *self._rounds[:1])
        return new

    def second_opinion(self, settled: Answers) -> Floats | float:
        """What other models add to each candidate's probit during a round."""
        return 0.0

    @cached_property
    def _relatives(self) -> Relatives:
        return Relatives(self.encoding, self.problem.history)

    def _margin(self, settled: Answers, recent: Answers) -> Floats:
        margin: Floats = self.round(settled).after(recent).margin + self.second_opinion(settled)
        if not (self._uses_traits or has_both_answers(self.problem, settled + recent)):
            margin = ndtri(starting_index(self.problem))
        return margin.clip(-4 * SUREST_MARGIN, SUREST_MARGIN)
