"""The mixed model of one trial's plots: y = X b + sum of Z_k u_k + line + error.

As in `recommender.prediction.mixed`, the lines are absorbed, so the cost follows the number of other effects.
This one gives the exact restricted likelihood and the errors of the estimates, which a trial's report needs.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from recommender.algebra import inverse_and_log_determinant
from recommender.arrays import Bools, Floats, Ints
from recommender.trials.matrices import DesignMatrix, sum_over_lines
from recommender.trials.reml import Likelihood

USUAL_ERROR = 0.25
"""As a share of the variance of a trial's plots."""


@dataclass(frozen=True)
class PlotEffects:
    effects: Floats
    """Those of X, then of each Z."""
    covariance: Floats
    """Of their errors, in units of the error variance."""
    lines: Floats
    residuals: Floats


class PlotModel:
    """Call it with the variances of the random terms, then of the lines, then of the error."""

    def __init__(
        self, y: Floats, line: Ints, fixed: Floats, random: Mapping[str, DesignMatrix], error_prior: float = 0
    ) -> None:
        """`line` counts from zero without gaps, and `fixed` has full rank.

        `error_prior` is the degrees of freedom of a belief that the error variance is `USUAL_ERROR`.
        """
        self._error_prior = error_prior
        self.y, self.line, self.names = y, line, list(random)
        self.line_term, self.error_term = len(random), len(random) + 1
        self._terms = [sparse.csr_array(z) for z in random.values()]
        self.design = sparse.hstack([sparse.csr_array(fixed), *self._terms], format="csr")
        self._edges = np.cumsum([fixed.shape[1], *(z.shape[1] for z in self._terms)])
        self._spans = [slice(*pair) for pair in pairwise(self._edges)]
        self._gram = (self.design.T @ self.design).toarray()
        self._by_line = sparse.csr_array((np.ones(len(y)), (line, np.arange(len(y)))))
        self.counts = np.bincount(line).astype(float)
        self._totals = self._by_line @ self.design
        self._over_lines = sum_over_lines(self._totals, self.counts)

    def columns(self, names: Collection[str]) -> Bools:
        """Marks the effects of these random terms."""
        marked = np.zeros(self._edges[-1], bool)
        for name, span in zip(self.names, self._spans, strict=True):
            marked[span] = name in names
        return marked

    def __call__(self, variances: Floats) -> Likelihood[PlotEffects]:
        error, fixed, sizes = variances[-1], self._edges[0], np.diff(self._edges)
        ratios, share = error / variances[:-1], self._share(variances)
        penalties = np.concatenate([np.zeros(fixed), np.repeat(ratios[:-1], sizes)])
        equations = self._gram - self._over_lines(share)
        equations[np.diag_indices_from(equations)] += penalties
        covariance, log_determinant = inverse_and_log_determinant(equations)

        def solve(data: Floats) -> tuple[Floats, Floats, Floats]:
            sums = self._by_line @ data
            effects = covariance @ (self.design.T @ (data - (share[:, None] * sums)[self.line]))
            lines = share[:, None] * (sums - self._totals @ effects)
            return effects, lines, data - self.design @ effects - lines[self.line]

        effects, lines, residuals = (each[:, 0] for each in solve(self.y[:, None]))
        squares = residuals @ residuals + penalties @ effects**2 + ratios[-1] * lines @ lines
        log_determinant += (len(self.y) - fixed) * np.log(error) - sizes @ np.log(ratios[:-1])
        log_determinant -= np.log(share * ratios[-1]).sum()
        prior, usual = self._error_prior, USUAL_ERROR / error
        log_determinant += prior * (usual - 1 - np.log(usual))

        @cache
        def slopes() -> tuple[Floats, Floats]:
            shrunk = penalties * covariance.diagonal()
            absorbed = np.vdot(covariance, self._over_lines(share**2))
            used = [np.sum(1 - shrunk[span]) for span in self._spans]
            used.append(self.counts @ share - ratios[-1] * absorbed)
            used.append(len(self.y) - fixed - sum(used))
            own = [*(effects[span] for span in self._spans), lines, residuals]
            gradient = (np.array([u @ u for u in own]) / variances - used) / variances / 2
            parts = [z @ u for z, u in zip(self._terms, own, strict=False)]
            working = np.column_stack([*parts, lines[self.line], residuals]) / variances
            information = working.T @ solve(working)[2] / error / 2
            gradient[-1] += prior * (usual - 1) / error / 2
            information[-1, -1] += prior * max(usual, 1) / error**2 / 2
            return gradient, information

        solution = PlotEffects(effects, covariance, lines, residuals)
        return Likelihood(variances, -float(log_determinant + squares / error) / 2, solution, slopes)

    def line_errors(
        self, fit: Likelihood[PlotEffects], added: DesignMatrix, common: Floats
    ) -> tuple[Floats, Floats]:
        """The error variances of the values `lines + (added + common) @ effects`, with `added` by line.

        First of each value, then of its distance from their mean, scaled so that two add up to a
        difference's.
        """
        share, covariance = self._share(fit.variances), fit.solution.covariance
        loadings = sparse.csr_array(added) - sparse.diags_array(share) @ self._totals
        own, size = _quadratic_forms(loadings, covariance), len(share)

        def shifted(by: Floats) -> Floats:
            return np.asarray(own + 2 * loadings @ (covariance @ by) + by @ covariance @ by)

        apart = shifted(-loadings.mean(axis=0)) + share * (1 - 2 / size) + share.mean() / size
        return (share + shifted(common)) * fit.variances[-1], apart * size / (size - 1) * fit.variances[-1]

    def deregress(self, fit: Likelihood[PlotEffects], ground: Bools) -> tuple[Floats, Floats]:
        """Each line's effect and error variance when it alone is fixed: the others help to find the ground.

        Effects outside `ground` count as known.
        """
        covariance, known = fit.solution.covariance, ~ground
        across = covariance[:, known]
        covariance = covariance - across @ np.linalg.solve(across[known], across.T)
        genetic, error = fit.variances[-2:]
        left = self._share(fit.variances) * error / genetic
        information = self.counts * left - left**2 * _quadratic_forms(self._totals, covariance)
        return self._by_line @ fit.solution.residuals / information, error / information - genetic

    def even_residuals(self, fit: Likelihood[PlotEffects]) -> Floats:
        """With equal variances. A line with one plot absorbs more of its error than a check with many."""
        return np.asarray(fit.solution.residuals / np.sqrt(1 - self._share(fit.variances))[self.line])

    def _share(self, variances: Floats) -> Floats:
        return np.asarray(1 / (self.counts + variances[-1] / variances[-2]))


def _quadratic_forms(rows: DesignMatrix, matrix: Floats) -> Floats:
    """r M r' for each sparse row r, a thousand rows at a time to bound the memory."""
    pieces = (rows[start : start + 1000] for start in range(0, rows.shape[0], 1000))
    return np.concatenate([piece.multiply(piece @ matrix).sum(axis=1) for piece in pieces])
