"""A mixed model for records of lines: y = X b + sum of Z_k u_k + line + error, by REML.

Each term and the lines have independent Gaussian effects with a variance of their own. The lines are
absorbed into the equations, so the cost follows the number of other effects, not the number of lines.
Variances follow Fellner and Schall's update: sum of squares over effective dimension.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from recommender.algebra import inverse
from recommender.arrays import Floats, Ints
from recommender.trials.matrices import DesignMatrix, indicators, sum_over_lines

MOST_ITERATIONS = 40
# A fraction of one observation of a small variance keeps every update defined on the tiniest trial.
PRIOR_WEIGHT, PRIOR_SHARE = 0.2, 0.02


@dataclass(frozen=True)
class MixedFit:
    fixed: Floats
    """The fixed effects b."""
    parts: dict[str, Floats]
    """Each random term's contribution to each record; the lines' own is "line"."""
    variances: dict[str, float]
    """The variance that each random term adds to an average record."""
    error_variance: float
    """Of a record with weight one."""
    residuals: Floats


def fit_mixed(
    y: Floats,
    line: Ints,
    fixed: DesignMatrix,
    random: Mapping[str, DesignMatrix],
    weights: Floats | None = None,
    of_lines: Mapping[str, DesignMatrix] | None = None,
) -> MixedFit:
    """Fit the model. `y` should vary, and lie near zero compared with its spread.

    The random terms `of_lines` have a row for each line, by its number, which spares repeating it.
    """
    weights = np.ones(len(y)) if weights is None else weights
    lines, of_lines = indicators(line), of_lines or {}
    terms = {name: sparse.csr_array(z) for name, z in random.items()}
    terms |= {name: sparse.csr_array(z)[pd.unique(line)] for name, z in of_lines.items()}
    terms = {name: z for name, z in terms.items() if z.count_nonzero()}
    edges = np.cumsum([fixed.shape[1], *(z.shape[1] for z in terms.values())])
    spans = [slice(*pair) for pair in pairwise(edges)]
    # The design, with y as its last column, is `by_record + lines @ by_line`.
    blocks = {"": sparse.csr_array(fixed), **terms, "y": sparse.csr_array(y[:, None])}
    by_record, by_line = (
        sparse.hstack(
            [
                z if (name in of_lines) == own else sparse.csr_array((rows, z.shape[1]))
                for name, z in blocks.items()
            ],
            format="csr",
        )
        for own, rows in zip((False, True), lines.shape, strict=True)
    )
    weighted, line_weights = sparse.diags_array(weights) @ by_record, lines.T @ weights
    sums = lines.T @ weighted
    totals = (sums + sparse.diags_array(line_weights) @ by_line).tocsr()
    gram = (by_record.T @ weighted + sums.T @ by_line + by_line.T @ totals).toarray()
    over_lines = sum_over_lines(totals, line_weights)

    # The last variance is the lines'. Dividing by `reach` puts all terms on the scale of a record.
    lengths = (by_record.power(2).sum(axis=0) + lines.sum(axis=0) @ by_line.power(2)) / len(y)
    reach = np.array([*(lengths[span].sum() for span in spans), 1.0])
    sizes = np.diff(edges)
    spread = float(y.var())
    variances, error, last = 0.5 * spread / len(reach) / reach, 0.5 * spread, np.inf
    for _ in range(MOST_ITERATIONS):
        ratios = error / variances
        share = 1 / (line_weights + ratios[-1])
        equations = gram - over_lines(share)
        penalties = np.concatenate([np.full(edges[0], 1e-6), np.repeat(ratios[:-1], sizes)])
        posterior_covariance = inverse(equations[:-1, :-1] + np.diag(penalties))
        effects = posterior_covariance @ equations[:-1, -1]
        remainder = np.append(-effects, 1)
        own = share * (totals @ remainder)
        residuals = by_record @ remainder + lines @ (by_line @ remainder - own)

        shrunk = penalties * posterior_covariance.diagonal()
        line_trace = share.sum() + np.vdot(posterior_covariance, over_lines(share**2)[:-1, :-1])
        used = np.array([*(np.sum(1 - shrunk[s]) for s in spans), len(own) - ratios[-1] * line_trace])
        squares = np.array([*(effects[s] @ effects[s] for s in spans), own @ own])
        prior = PRIOR_WEIGHT * PRIOR_SHARE * spread
        variances = (squares + prior / reach) / (used.clip(0) + PRIOR_WEIGHT)
        left = max(len(y) - edges[0] - used.sum(), 0)
        error = float(weights @ residuals**2 + prior) / (left + PRIOR_WEIGHT)
        shares = np.append(variances * reach, error) / spread
        if np.abs(shares - last).max() < 5e-4:
            break
        last = shares
    parts = {name: z @ effects[span] for (name, z), span in zip(terms.items(), spans, strict=True)}
    return MixedFit(
        fixed=effects[: edges[0]],
        parts={name: lines @ part if name in of_lines else part for name, part in parts.items()}
        | {"line": lines @ own},
        variances=dict(zip([*terms, "line"], (variances * reach).tolist(), strict=True)),
        error_variance=error,
        residuals=residuals,
    )
