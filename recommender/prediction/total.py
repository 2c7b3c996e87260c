"""Total genetic value: a sum of Gaussian parts, each with its variance learnt by REML.

The parts are additive markers, pairs of markers (the relationship squared) or a Gaussian kernel, family,
parents, and what is a line's own. The last lets a tested line's record speak beyond its markers.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from recommender.algebra import inverse
from recommender.arrays import Bools, Floats, Ints
from recommender.genomics.kernels import gaussian_kernel
from recommender.prediction.blup import LEAST_NOISE, Blup, Covariance, covariance_matrix
from recommender.prediction.means import LineMeans
from recommender.prediction.population import Population, relationships

Kernels = Callable[[Ints, Ints, Sequence[str]], Iterator[tuple[str, Floats | Bools]]]

DEFAULT_PARTS = ("additive", "epistatic", "family", "parents", "check", "ungenotyped", "own")
RKHS_PARTS = ("gaussian", "check", "ungenotyped")
MOST_LINES = 10_000
"""With plots. Memory grows with their square and time with their cube."""
GROUP = 500
"""The variances are learnt within groups of up to so many lines, with relatives together."""
PRIOR_PRECISION = 1 / 1.5**2
"""Of each log variance: a part may well be twenty times larger or smaller than its equal share."""


def fit_total(population: Population, data: LineMeans, parts: Sequence[str]) -> tuple[Floats, Floats]:
    """Every line's value and its reliability."""
    scale = float(data.means.std())
    related = population.kept_relationships(len(data.lines)) or partial(relationships, population.features)
    kernels = partial(_kernels, population, related)
    variances, error = _learn_variances(population, kernels, data, parts)

    def covariance(rows: Ints, columns: Ints) -> Floats:
        total = np.zeros((len(rows), len(columns)), np.float32)
        for name, kernel in kernels(rows, columns, list(variances)):
            if kernel.dtype == bool:
                np.add(total, np.float32(variances[name]), out=total, where=kernel.view(bool))
            else:
                total += np.float32(variances[name]) * kernel
        return total

    matrix = covariance_matrix(covariance, data.lines)
    blup = Blup(covariance, data.lines, matrix, data.means / scale, error / data.weights + LEAST_NOISE)
    values, priors, explained = blup.predict(len(population))
    # What the Gaussian kernel gives to every line alike is the mean, and no merit of any.
    priors -= variances.get("gaussian", 0) * np.exp(-1) * population.genotyped
    return values * scale, (explained / priors.clip(1e-9)).clip(0, 1)


def _kernels(
    population: Population, related: Covariance, rows: Ints, columns: Ints, parts: Sequence[str]
) -> Iterator[tuple[str, Floats | Bools]]:
    """Each part's covariance between two sets of lines, with a diagonal near one."""
    genotyped = population.genotyped
    if genotyped.any():
        linear = related(rows, columns)
        linear /= population.mean_relationship
        if "additive" in parts:
            yield "additive", linear
        if "epistatic" in parts:
            yield "epistatic", linear**2
        if "gaussian" in parts:
            lengths = population.own_relationships / population.mean_relationship
            kernel = gaussian_kernel(linear, lengths[rows], lengths[columns], 2)
            yield "gaussian", kernel * np.outer(genotyped[rows], genotyped[columns])

    def same(left: Ints, right: Ints) -> Bools:
        known = np.where(right < 0, -2, right)
        return np.asarray(left[rows, None].astype(np.int32) == known[columns].astype(np.int32))

    lines = np.arange(len(population))
    labels = {
        "family": population.family,
        "check": np.where(population.is_check, 0, -1),
        "ungenotyped": np.where(genotyped, -1, lines),
        "own": lines,
    }
    yield from ((name, same(codes, codes)) for name, codes in labels.items() if name in parts)
    if "parents" in parts:
        sides = population.parents.T
        shared = np.sum([same(a, b) for a in sides for b in sides], axis=0, dtype=np.uint8)
        yield "parents", np.multiply(shared, 0.5, dtype=np.float32)


def _learn_variances(
    population: Population, kernels: Kernels, data: LineMeans, parts: Sequence[str]
) -> tuple[dict[str, float], float]:
    """Newton's method with the average information, on log variances under a weak prior.

    The means are scaled to a variance of one. Groups count as independent, which wastes little.
    """
    y, lines = (data.means / data.means.std()).astype(np.float32), data.lines
    order = np.lexsort((*population.parents[lines].T, population.family[lines]))
    groups = np.array_split(order, -(-len(order) // GROUP))
    blocks = [dict(kernels(lines[group], lines[group], parts)) for group in groups]
    names = [name for name in blocks[0] if any(each[name].min() < each[name].max() for each in blocks)]
    stacks = [
        np.array([*map(each.pop, names), np.diag(1 / data.weights[group])], np.float32)
        for group, each in zip(groups, blocks, strict=True)
    ]
    centre = np.log([data.genetic_variance / len(names)] * len(names) + [data.error_variance])
    centre -= np.log(data.means.var())
    # Repeated records have measured the error already, as closely as their number allows.
    precision = PRIOR_PRECISION + np.append(np.zeros(len(names)), data.repeats / 2)
    logs = centre.copy()
    for _ in range(20):
        gradient, information = -precision * (logs - centre), np.diag(precision)
        for group, stack in zip(groups, stacks, strict=True):
            slope, curvature = _slopes(stack, np.exp(logs).astype(np.float32), y[group])
            gradient, information = gradient + slope, information + curvature
        step = np.linalg.solve(information, gradient)
        logs += step / max(1, np.abs(step).max())
        if step @ gradient < 0.3:
            break
    return dict(zip(names, np.exp(logs[:-1]).tolist(), strict=True)), float(np.exp(logs[-1]))


def _slopes(kernels: Floats, variances: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The restricted likelihood's gradient and average information, by log variances."""
    matrix = np.tensordot(variances, kernels, 1)
    matrix[np.diag_indices(len(y))] += LEAST_NOISE
    projection = inverse(matrix)
    ones = projection.sum(axis=0)
    projection -= np.outer(ones, ones / ones.sum())
    solved = projection @ y
    moved = kernels @ solved * variances[:, None]
    traces = np.vecdot(kernels, projection).sum(axis=1, dtype=float)
    return (moved @ solved - variances * traces) / 2, moved @ projection @ moved.T / 2
