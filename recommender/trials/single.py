"""The first stage: one trait in one trial, fitted by the trial's design."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from recommender.arrays import Bools, Floats, Ints
from recommender.prediction import cleaning
from recommender.prediction.mixed import DesignMatrix, indicators
from recommender.prediction.surface import FEWEST_POSITIONS, fields, layout_terms
from recommender.trials import reml
from recommender.trials.plot_model import PlotEffects, PlotModel
from recommender.trials.reml import Likelihood

FEWEST_REPEATS = 2
"""Degrees of freedom among repeated plots, below which error cannot be told from genetics."""
SMALLEST_FAMILY = 5
SURFACE_GAIN = 2.0
"""The log likelihood that positions must add, so that an even field is left to its blocks."""


@dataclass(frozen=True, eq=False)
class TrialFit:
    """In the trait's unit. What the trial cannot tell is NaN."""

    lines: Ints
    """In ascending order. The next six arrays follow it."""
    counts: Ints
    means: Floats
    """Adjusted means (BLUEs)."""
    standard_errors: Floats
    mean_variances: Floats
    """One over a mean's weight. Two add up to the variance of a difference."""
    deregressed: Floats
    """A mean with the ground found from all other lines too, which is what the second stage shrinks."""
    deregressed_variances: Floats
    fitted: Floats
    """For each plot, as are the next three."""
    ground: Floats
    """What replicates, blocks and position add to the plot."""
    field: Ints
    """The piece of ground within which its row and column count; -1 without a position."""
    suspect: Bools
    terms: tuple[str, ...] = ()
    """Those of the layout that were fitted, such as "rep", "block", "row" and "trend"."""
    layout_variances: Mapping[str, float] | None = None
    genetic_variance: float = np.nan
    error_variance: float = np.nan
    error_freedom: float = 0.0
    heritability: float = np.nan
    """Cullis's, of the lines' means."""
    differences_shown: bool = False

    @property
    def lsd(self) -> float:
        """The least significant difference of two means at 5%, on average."""
        if not self.error_freedom:
            return np.nan
        return float(stdtrit(self.error_freedom, 0.975) * np.sqrt(2 * self.mean_variances.mean()))


def fit_trial(
    plots: pd.DataFrame, *, spatial: bool = True, given: Mapping[str, float] | None = None
) -> TrialFit:
    """`plots` has `line` (a number), `value`, and `family`, `set`, `rep`, `block`, `row` and `col`.

    Only the first two are never missing. `given` holds variances that are not to be estimated, as `pooled`
    gives.
    """
    plots = plots.reset_index(drop=True).assign(batch=0)
    values = plots["value"].to_numpy(float)
    lines, line, counts = np.unique(plots["line"].to_numpy(), return_inverse=True, return_counts=True)
    raw, unknown = np.bincount(line, values) / counts, np.full(len(lines), np.nan)
    field, none = fields(plots), np.zeros(len(plots))
    plain = TrialFit(lines, counts, raw, unknown, unknown, raw, unknown, raw[line], none, field, none > 0)
    # Repeats that agree exactly are copies of one figure, and say nothing of the error.
    copies = len(lines) < len(plots) and np.abs(values - raw[line]).max() <= 1e-9 * np.abs(values).max()
    if len(lines) < 2 or len(plots) < 4 or copies or not np.ptp(values):
        return plain

    centre, scale = values.mean(), values.std()
    y = (values - centre) / scale
    blocking = layout_terms(plots, np.full(len(plots), -1))
    fixed, complete, blocks = _split_blocking(blocking, line)
    measured = len(plots) - len(lines) - (fixed.shape[1] - 1) >= FEWEST_REPEATS
    replicated = measured and np.mean(counts > 1) > 0.5
    genetics = {} if replicated else _families(plots)
    held = {name: max(v / scale**2, reml.ZERO) for name, v in (given or {}).items()}
    # Without repeats the error holds the lines' own effects too.
    held = held if measured else {"line": reml.ZERO}
    model = PlotModel(y, line, fixed, blocks | genetics)
    fit = _estimate(model, held)
    surface = _surface(plots, field, blocking, bool(blocks)) if spatial else {}
    if surface:
        larger = PlotModel(y, line, fixed, blocks | surface | genetics)
        if (better := _estimate(larger, held)).log > fit.log + SURFACE_GAIN:
            model, fit = larger, better

    effects, layout = fit.solution.effects, [name for name in model.names if name not in genetics]
    first_plots = np.unique(line, return_index=True)[1]
    family = model.design[first_plots] @ sparse.diags_array(model.columns(genetics) * 1.0)
    # A mean stands for the average ground of this field, and for any block.
    average = model.design.mean(axis=0) * model.columns(surface)
    average[0] = 1
    own, variances = model.deregress(fit, model.columns(layout))
    deregressed = own + family @ effects + average @ effects
    residuals = fit.solution.residuals
    ground = y - residuals - (fit.solution.lines + family @ effects)[line]
    result = replace(
        plain,
        means=centre + scale * deregressed,
        deregressed=centre + scale * deregressed,
        fitted=values - scale * residuals,
        ground=scale * (ground - ground.mean()),
        suspect=_suspects(values, residuals, line),
        terms=(*complete, *layout),
    )
    if not measured:
        return result

    genetic_terms = [*map(model.names.index, genetics), model.line_term]
    genetic = float(fit.variances[genetic_terms].sum())
    missed = model.line_errors(fit, family, 0 * average)[1].mean()
    result = replace(
        result,
        standard_errors=scale * np.sqrt(variances),
        mean_variances=scale**2 * variances,
        deregressed_variances=scale**2 * variances,
        layout_variances={name: scale**2 * float(fit.variances[model.names.index(name)]) for name in layout},
        genetic_variance=scale**2 * genetic,
        error_variance=scale**2 * float(fit.variances[-1]),
        error_freedom=float(np.clip(reml.degrees_of_freedom(fit, model.error_term), 1, len(y) - len(lines))),
        heritability=float(np.clip(1 - missed / genetic, 0, 1)),
        differences_shown=reml.is_shown(model, fit, genetic_terms),
    )
    if not replicated:
        return result
    unshrunk = _estimate(model, held | {"line": reml.UNBOUNDED}, fit.variances)
    whole, apart = model.line_errors(unshrunk, family, average)
    means = centre + scale * (unshrunk.solution.lines + average @ unshrunk.solution.effects)
    return replace(
        result, means=means, standard_errors=scale * np.sqrt(whole), mean_variances=scale**2 * apart
    )


def pooled(fits: Sequence[TrialFit]) -> dict[str, float]:
    """The average variance of the error and of each term of the layout, over the trials that measure it."""
    measured = [fit for fit in fits if fit.error_freedom]
    table = pd.DataFrame([{"error": fit.error_variance, **(fit.layout_variances or {})} for fit in measured])
    freedom = np.array([fit.error_freedom for fit in measured])
    return {str(name): float(v.fillna(0) @ freedom / (v.notna() @ freedom)) for name, v in table.items()}


def _estimate(
    model: PlotModel, held: Mapping[str, float], start: Floats | None = None
) -> Likelihood[PlotEffects]:
    names = [*model.names, "line", "error"]
    if start is None:
        start = np.array([0.3 / len(model.names) for _ in model.names] + [0.3, 0.4])
    start = np.array([held.get(name, variance) for name, variance in zip(names, start, strict=True)])
    return reml.maximise(model, start, [term for term, name in enumerate(names) if name in held])


def _split_blocking(
    blocks: dict[str, DesignMatrix], line: Ints
) -> tuple[Floats, list[str], dict[str, DesignMatrix]]:
    """The fixed effects, the name of the term among them, and the random blocks.

    Replicates, or whatever else holds most of the lines in each of its parts, are fixed.
    """
    lines = indicators(line).T
    complete = [
        name for name, z in blocks.items() if 2 * ((lines @ z) > 0).sum(axis=0).min() > lines.shape[0]
    ]
    if not complete:
        return np.ones((len(line), 1)), [], blocks
    parts = blocks[complete[-1]].toarray()
    fixed = np.column_stack([np.ones(len(line)), parts[:, 1:] - parts[:, :1]])
    return fixed, complete[-1:], {name: z for name, z in blocks.items() if name not in complete}


def _surface(
    plots: pd.DataFrame, field: Ints, known: Collection[str], in_blocks: bool
) -> dict[str, DesignMatrix]:
    """The terms that positions add. A single strip of incomplete blocks is described by its blocks."""
    strip = min(plots["row"].nunique(), plots["col"].nunique()) < 2
    if (field >= 0).sum() < FEWEST_POSITIONS or (strip and in_blocks):
        return {}
    return {name: z for name, z in layout_terms(plots, field).items() if name not in known and z.shape[1] > 1}


def _suspects(values: Floats, residuals: Floats, line: Ints) -> Bools:
    """A wild plot pushes its line's other plots the opposite way, which does not make them suspect."""
    scores = ((values - np.median(values)) / cleaning.spread(values)).clip(-3, 3)
    elsewhere = (np.bincount(line, scores)[line] - scores) / np.maximum(np.bincount(line)[line] - 1, 1)
    worst = np.zeros(line.max() + 1)
    np.maximum.at(worst, line, np.abs(residuals))
    return np.asarray(cleaning.outliers(values, residuals, elsewhere) & (np.abs(residuals) == worst[line]))


def _families(plots: pd.DataFrame) -> dict[str, DesignMatrix]:
    """Sibs are often sown side by side, and without this term their merit would pass for good ground."""
    sizes = plots.groupby("family")["line"].transform("nunique")
    members = indicators(plots["family"].where(sizes >= SMALLEST_FAMILY))
    return {"family": members} if members.shape[1] > 2 else {}
