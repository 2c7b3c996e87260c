"""The joint model as the loop and the review card use it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import ndtri

from recommender.arrays import Floats, Ints
from recommender.models.directions import has_both_answers, starting_index
from recommender.models.explainer import Contributions, LinesLeft
from recommender.models.features import features
from recommender.models.joint.contributions import contributions
from recommender.models.joint.encoding import encode, marker_components
from recommender.models.joint.history import History, fit_history
from recommender.models.joint.lasting import LastingIndex, lasting_index
from recommender.models.joint.mixture import Mixture, Round
from recommender.models.joint.relatives import Relatives
from recommender.models.joint.remaining import lines_left
from recommender.models.joint.rounds import RoundPosterior
from recommender.models.joint.scenarios import scenarios
from recommender.problem import Answers, Predictors, Problem


class Joint:
    learns_per_decision: ClassVar[bool] = True

    def __init__(
        self, problem: Problem, predictors: Predictors, seed: int, kept: Mapping[str, Floats] | None = None
    ) -> None:
        """`kept` are the `arrays` of an earlier model with the same arguments."""
        features(problem, predictors)  # Refuses predictors that no candidate has.
        self.problem = problem
        self._components = kept["components"] if kept else marker_components(problem, predictors)
        self.encoding = encode(problem, predictors, self._components)
        self.history: History | None = None
        if any(past.answers for past in problem.history):
            self.history = History.from_arrays(kept) if kept else fit_history(problem, self.encoding)
        self._opinion = kept["opinion"] if kept else self.second_opinion(predictors, seed)
        self.encoding.set_opinion(self._opinion)
        self._scenarios = scenarios(problem, self.encoding, self.history)
        self._rounds: tuple[Round, ...] = ()
        self._uses_traits = predictors != Predictors.MARKERS

    def arrays(self) -> dict[str, Floats]:
        """All that was slow to learn. None of it depends on this selection's answers."""
        history = self.history.arrays() if self.history else {}
        return {"components": self._components, "opinion": self._opinion, **history}

    def index(self, settled: Answers, recent: Answers) -> Floats:
        if not (self._uses_traits or has_both_answers(self.problem, settled + recent)):
            return starting_index(self.problem)
        return self.mixture(settled, recent).index.copy()

    def contributions(self, settled: Answers, recent: Answers, rows: Ints) -> Contributions:
        parts = contributions(self.problem, self.encoding, self.mixture(settled, recent), rows)
        return replace(parts, relatives=self._relatives.nearest(settled + recent, rows))

    def lines_left(self, settled: Answers, recent: Answers, unreviewed: Ints) -> LinesLeft:
        return lines_left(self.mixture(settled, recent), settled + recent, unreviewed)

    def terms(self, answers: Answers) -> Contributions:
        """Of every candidate, under `supposing`. The spread of a column is that part's whole effect."""
        likeliest = Mixture(np.ones(1), [self.supposing(answers)])
        parts = contributions(self.problem, self.encoding, likeliest, np.arange(len(self.problem.candidates)))
        return replace(parts, base=parts.base - ndtri(likeliest.index) + likeliest.posteriors[0].margin)

    def lasting_index(self, answers: Answers) -> LastingIndex:
        """After history and these answers on the candidates."""
        return lasting_index(self.problem, self.encoding, self._unordered(answers))

    def supposing(self, answers: Answers) -> RoundPosterior:
        """Under the likeliest scenario, had these been the only answers. It leaves the rounds alone."""
        likeliest, lines = self._unordered(answers).after(()).posteriors[0], self.encoding.cohorts[-1]
        return replace(likeliest, lines=lines, posterior=likeliest.posterior.widened(lines.features.shape[1]))

    def mixture(self, settled: Answers, recent: Answers) -> Mixture:
        answers = settled + recent
        start = self._start if answers and all(each.accepted for each in answers) else None
        mixture = self._round(settled).after(recent)
        return mixture if start is None else replace(mixture, start=start)

    def second_opinion(self, predictors: Predictors, seed: int) -> Floats:
        """(candidates,) what other models add to each one's appeal."""
        return np.zeros(len(self.problem.candidates))

    def _round(self, settled: Answers) -> Round:
        """The round before is kept too, for an undo across a refit."""
        for known in self._rounds:
            if known.settled == settled:
                return known
        self._rounds = (Round(self.encoding, self._scenarios, settled), *self._rounds[:1])
        return self._rounds[0]

    @cached_property
    def _start(self) -> Floats:
        return self._round(()).after(()).index

    def _unordered(self, answers: Answers) -> Round:
        return Round(self.encoding, self._scenarios, answers, in_sequence=False)

    @cached_property
    def _relatives(self) -> Relatives:
        return Relatives(self.encoding, self.problem.history)
