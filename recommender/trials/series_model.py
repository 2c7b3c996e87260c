"""The mixed model of lines' means in several trials.

mean = trial + X b + line + line x site + line x year + line x trial + error, with the trials fixed, X
describing lines, and each error's variance known up to one factor. Records of different lines are independent
given b, so the covariance matrix is inverted line by line, and the cost grows in step with the lines.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from recommender.algebra import inverse_and_log_determinant
from recommender.arrays import Bools, Floats, Ints
from recommender.errors import UserError
from recommender.trials import reml
from recommender.trials.reml import Likelihood

MOST_PAIRS = 10_000_000
"""Of records of the same line. Each takes about 200 bytes."""
MOST_PAIRS_INTEGRATED = 20_000
MOST_LINES_INTEGRATED = 600
"""Larger series know their variances well enough."""


@dataclass(frozen=True)
class SeriesEffects:
    trials: Floats
    effects: Floats
    """b, and then the variances of its errors."""
    effect_variances: Floats
    lines: Floats
    reliabilities: Floats


@dataclass(frozen=True)
class Covariate:
    """Effects of lines: each line takes its `value` times the effect numbered `level`."""

    level: Ints
    value: Floats


class SeriesModel:
    """Call it with a variance for each of `names`. That of "error" is a factor on the given variances."""

    def __init__(
        self,
        records: pd.DataFrame,
        error_freedom: float,
        covariate: Covariate | None = None,
        *,
        random: bool = False,
        marked: Bools | None = None,
        without: Collection[str] = (),
    ) -> None:
        """`records` has `site`, `year`, `y`, `variance`, and `line` and `trial` counted from zero.

        The covariate's effects are fixed, or else `random` with a variance named "group". Records that
        are `marked` share one more fixed effect, which comes after those. The interactions
        named in `without` are left out.
        """
        sizes = records.groupby("line")["y"].transform("size").to_numpy()
        if sizes.sum() > MOST_PAIRS:
            raise UserError("Too many lines are in too many of these trials to combine. Choose fewer years.")
        order = np.lexsort((records["line"].to_numpy(), sizes))
        records, sizes = records.iloc[order], sizes[order]
        self.y, self.line, self.trial = (records[name].to_numpy() for name in ("y", "line", "trial"))
        self.trial_count, self._freedom = int(self.trial.max()) + 1, error_freedom

        # Matrices over records are held as one value for each pair of records of the same line.
        self._starts = np.append(0, np.cumsum(sizes))
        self._left = np.repeat(np.arange(len(sizes)), sizes)
        place = records.groupby("line").cumcount().to_numpy()
        self._right = (
            np.arange(len(self._left)) - (self._starts[:-1] + place - np.arange(len(sizes)))[self._left]
        )
        widths, firsts = np.unique(sizes, return_index=True)
        edges = self._starts[[*firsts, len(sizes)]]
        self._batches = [(slice(edges[i], edges[i + 1]), width) for i, width in enumerate(widths)]
        self._patterns = {n: pairs for n, pairs in self._find_patterns(records).items() if n not in without}
        self.names = [*self._patterns, *(["group"] if covariate and random else [])]

        self._columns: list[tuple[Ints, Floats]] = [(self.trial, np.ones(len(sizes)))]
        if covariate:
            self._columns.append((self.trial_count + covariate.level[self.line], covariate.value[self.line]))
        if marked is not None:
            last = max(int(level.max()) for level, _ in self._columns)
            self._columns.append((np.full(len(sizes), last + 1), marked[order] * 1.0))
        levels, values = (np.concatenate(each) for each in zip(*self._columns, strict=True))
        rows = np.tile(np.arange(len(sizes)), len(self._columns))
        self._design = sparse.csr_array((values, (rows, levels)))
        self._cells = [
            (a[self._left] * self._design.shape[1] + b[self._right], u[self._left] * v[self._right])
            for a, u in self._columns
            for b, v in self._columns
        ]

    def _find_patterns(self, records: pd.DataFrame) -> dict[str, Floats]:
        """The pairs that each term joins. A term that the trials cannot tell from the others is left out."""
        same = self._left == self._right
        patterns: dict[str, Floats] = {"line": np.ones(len(same))}
        for name in ("site", "year"):
            codes = pd.factorize(records[name])[0]
            joined = same | ((codes[self._left] == codes[self._right]) & (codes[self._left] >= 0))
            if not any(np.array_equal(joined, other) for other in (same, *patterns.values())):
                patterns[name] = joined * 1.0
        if not same.all():
            patterns["trial"] = same * 1.0
        if self._freedom:
            patterns["error"] = same * records["variance"].to_numpy()[self._left]
        return patterns

    def estimate(self) -> Likelihood[SeriesEffects]:
        """At the REML variances."""
        start = np.array([1 if name == "error" else 0.5 / len(self.names) for name in self.names])
        return reml.maximise(self, start)

    def posterior(self, best: Likelihood[SeriesEffects]) -> tuple[list[SeriesEffects], Floats]:
        """Solutions and their weights: many where the variances are in doubt, and otherwise REML's."""
        if len(self._left) > MOST_PAIRS_INTEGRATED or len(best.solution.lines) > MOST_LINES_INTEGRATED:
            return [best.solution], np.ones(1)
        return reml.integrate(self, best)

    def __call__(self, variances: Floats) -> Likelihood[SeriesEffects]:
        named, size = dict(zip(self.names, variances, strict=True)), self._design.shape[1]
        precisions, log_determinant = self._invert(named)
        precision = self._matrix(precisions)
        equations = sum(np.bincount(cell, weight * precisions, size**2) for cell, weight in self._cells)
        penalties = np.where(np.arange(size) < self.trial_count, 0, 1 / named.get("group", reml.UNBOUNDED))
        covariance, more = inverse_and_log_determinant(
            np.reshape(equations, (size, size)) + np.diag(penalties)
        )

        def solve(data: Floats) -> tuple[Floats, Floats]:
            effects = covariance @ (self._design.T @ (precision @ data))
            return effects, precision @ (data - self._design @ effects)

        effects, projected = solve(self.y)
        own = effects[self.trial_count :]
        deviance = log_determinant + more + self.y @ projected + len(own) * np.log(named.get("group", 1))
        if self._freedom:
            deviance += self._freedom * (np.log(named["error"]) + 1 / named["error"])
        through_effects = np.asarray(sum(covariance.ravel()[cell] * weight for cell, weight in self._cells))
        sums = np.bincount(self._left, precisions)
        information = np.bincount(self.line, sums) - np.bincount(
            self.line[self._left], sums[self._left] * sums[self._right] * through_effects
        )
        own_variances = covariance.diagonal()[self.trial_count :].copy()

        @cache
        def slopes() -> tuple[Floats, Floats]:
            projection = precisions.copy()
            for span, width in self._batches:
                outer, inner = (
                    each[span].reshape(-1, width, width) for each in (precisions, through_effects)
                )
                projection[span] -= (outer @ inner @ outer).ravel()
            traces = [projection @ pattern for pattern in self._patterns.values()]
            parts = [self._matrix(pattern) @ projected for pattern in self._patterns.values()]
            if "group" in named:
                traces.append((len(own) - own_variances.sum() / named["group"]) / named["group"])
                parts.append(self._design[:, self.trial_count :] @ own / named["group"])
            working = np.column_stack(parts)
            gradient, average = (projected @ working - traces) / 2, working.T @ solve(working)[1] / 2
            if self._freedom:
                term, factor = self.names.index("error"), named["error"]
                gradient[term] += self._freedom / 2 * (1 - factor) / factor**2
                average[term, term] += self._freedom / 2 / factor**2
            return gradient, average

        lines = named["line"] * np.bincount(self.line, projected)
        solution = SeriesEffects(
            effects[: self.trial_count], own, own_variances, lines, named["line"] * information
        )
        return Likelihood(variances, -float(deviance) / 2, solution, slopes)

    def unshrunk(self, variances: Floats) -> tuple[Floats, Floats, Floats]:
        """With the lines fixed: their means over all trials, those means' variances, and the trials' effects.

        The effects sum to zero within each group of trials that lines connect.
        """
        precisions = self._invert(dict(zip(self.names, variances, strict=True)) | {"line": 0.0})[0]
        precision, trials = self._matrix(precisions), self._design[:, : self.trial_count]
        sums = np.bincount(self._left, precisions)
        totals = np.bincount(self.line, sums)
        averaging = sparse.csr_array((sums / totals[self.line], (self.line, np.arange(len(sums)))))
        shares = averaging @ trials
        whole = (trials.T @ precision @ trials).toarray()
        equations = whole - (shares.T @ sparse.diags_array(totals) @ shares).toarray()
        values, vectors = np.linalg.eigh(equations)
        told = values > 1e-10 * whole.max()
        root = vectors[:, told] / np.sqrt(values[told])
        effects = root @ (root.T @ (trials.T @ (precision @ (self.y - (averaging @ self.y)[self.line]))))
        return averaging @ self.y - shares @ effects, 1 / totals + ((shares @ root) ** 2).sum(axis=1), effects

    def _invert(self, variances: dict[str, float]) -> tuple[Floats, float]:
        covariances = np.asarray(sum(variances[name] * pattern for name, pattern in self._patterns.items()))
        precisions, log_determinant = np.empty(len(covariances)), 0.0
        for span, width in self._batches:
            blocks = covariances[span].reshape(-1, width, width)
            precisions[span] = (1 / blocks if width == 1 else np.linalg.inv(blocks)).ravel()
            log_determinant += float(np.linalg.slogdet(blocks)[1].sum())
        return precisions, log_determinant

    def _matrix(self, pairs: Floats) -> sparse.csr_array:
        return sparse.csr_array((pairs, self._right, self._starts), shape=(len(self.y), len(self.y)))
