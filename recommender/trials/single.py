"""The first stage: one trait in one trial, fitted by the trial's design."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recommender.arrays import Bools, Floats, Ints
from recommender.trials import cleaning, reml
from recommender.trials.design import DesignFit, fit_design, solve_design
from recommender.trials.surface import fields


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
    """As far as this trial can tell. `screening.suspects` hears the other trials too."""
    terms: tuple[str, ...] = ()
    """Those of the layout that were fitted, such as "rep", "block", "row" and "trend"."""
    model_variances: Mapping[str, float] | None = None
    """Of every random term, on the standardised scale."""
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
    plots = plots.reset_index(drop=True)
    values = plots["value"].to_numpy(float)
    lines, line, counts = np.unique(plots["line"].to_numpy(), return_inverse=True, return_counts=True)
    raw, unknown = np.bincount(line, values) / counts, np.full(len(lines), np.nan)
    field, none = fields(plots), np.zeros(len(plots))
    plain = TrialFit(lines, counts, raw, unknown, unknown, raw, unknown, raw[line], none, field, none > 0)
    # Repeats that agree exactly are copies of one figure, and say nothing of the error.
    copies = len(lines) < len(plots) and np.abs(values - raw[line]).max() <= 1e-9 * np.abs(values).max()
    if len(lines) < 2 or len(plots) < 4 or copies or not np.ptp(values):
        return plain

    scale = values.std()
    held = {name: max(variance / scale**2, reml.ZERO) for name, variance in (given or {}).items()}
    design = fit_design(
        (values - values.mean()) / scale, line, plots, field if spatial else np.full(len(plots), -1), held
    )
    described = _with_means(plain, design, values)
    return _with_errors(described, design, values) if design.measures_error else described


def fingerprint(plots: pd.DataFrame, *, spatial: bool) -> str:
    """The same for plots that `fit_trial` cannot tell apart, whatever families and blocks are called."""
    numbers = [plots[name].to_numpy(float) for name in ("line", "value", "row", "col")]
    labels = [pd.factorize(plots[name])[0] for name in ("family", "set", "rep", "block")]
    table = np.nan_to_num(np.array([*numbers, *labels]), nan=np.inf)
    return hashlib.sha256(bytes([spatial]) + table.tobytes()).hexdigest()


def ground_given(plots: pd.DataFrame, fit: TrialFit, merits: Floats) -> Floats:
    """The fit's ground, once it is told what each plot's line is expected to add. Nothing is estimated again.

    On its own a trial takes part of the merit of lines that stand together for good ground.
    """
    if not (fit.terms and fit.model_variances and merits.any()):
        return fit.ground
    line = np.searchsorted(fit.lines, plots["line"])
    taken = solve_design(merits, line, plots, fit.field, fit.model_variances)
    return np.asarray(fit.ground - (taken - taken.mean()))


def _with_means(plain: TrialFit, design: DesignFit, values: Floats) -> TrialFit:
    centre, scale, solution, line = values.mean(), values.std(), design.fit.solution, design.model.line
    own, variances = design.model.deregress(design.fit, design.model.columns(design.layout))
    family = design.family @ solution.effects
    means = centre + scale * (own + family + design.average @ solution.effects)
    ground = design.model.y - solution.residuals - (solution.lines + family)[line]
    return replace(
        plain,
        means=means,
        deregressed=means,
        deregressed_variances=scale**2 * variances if design.measures_error else plain.deregressed_variances,
        fitted=values - scale * solution.residuals,
        ground=scale * (ground - ground.mean()),
        suspect=_suspects(values, design.model.even_residuals(design.fit), line),
        terms=(*design.complete, *design.layout),
        model_variances=dict(
            zip([*design.model.names, "line", "error"], design.fit.variances.tolist(), strict=True)
        ),
    )


def _with_errors(described: TrialFit, design: DesignFit, values: Floats) -> TrialFit:
    """In a replicated trial the means are estimated again, with all lines fixed at once."""
    model, fit, scale = design.model, design.fit, values.std()
    means, whole = described.means, described.deregressed_variances
    apart = whole
    if design.replicated:
        fixed = design.with_lines_fixed()
        means = values.mean() + scale * (fixed.solution.lines + design.average @ fixed.solution.effects)
        whole, apart = (scale**2 * each for each in model.line_errors(fixed, design.family, design.average))
    genetic_terms = [term for term, name in enumerate([*model.names, "line"]) if name not in design.layout]
    missed = model.line_errors(fit, design.family, design.average)[1].mean()
    # Without families this is REML's variance of lines. With a few it is the variance among these lines,
    # which the sum of the two variances would overstate.
    genetic = float(np.var(fit.solution.lines + design.family @ fit.solution.effects, ddof=1) + missed)
    freedom = reml.degrees_of_freedom(fit, model.error_term)
    return replace(
        described,
        means=means,
        standard_errors=np.sqrt(whole),
        mean_variances=apart,
        layout_variances={
            name: scale**2 * float(fit.variances[model.names.index(name)]) for name in design.layout
        },
        genetic_variance=scale**2 * genetic,
        error_variance=scale**2 * float(fit.variances[-1]),
        error_freedom=float(np.clip(freedom, 1, len(values) - len(means))),
        heritability=float(np.clip(1 - missed / genetic, 0, 1)),
        differences_shown=reml.is_shown(model, fit, genetic_terms),
    )


def pooled(fits: Sequence[TrialFit]) -> dict[str, float]:
    """The average variance of the error and of each term of the layout, over the trials that measure it."""
    measured = [fit for fit in fits if fit.error_freedom]
    table = pd.DataFrame([{"error": fit.error_variance, **(fit.layout_variances or {})} for fit in measured])
    freedom = np.array([fit.error_freedom for fit in measured])
    return {str(name): float(v.fillna(0) @ freedom / (v.notna() @ freedom)) for name, v in table.items()}


def _suspects(values: Floats, residuals: Floats, line: Ints) -> Bools:
    """A wild plot pushes its line's other plots the opposite way, which does not make them suspect."""
    scores = ((values - np.median(values)) / cleaning.spread(values)).clip(-3, 3)
    elsewhere = (np.bincount(line, scores)[line] - scores) / np.maximum(np.bincount(line)[line] - 1, 1)
    worst = np.zeros(line.max() + 1)
    np.maximum.at(worst, line, np.abs(residuals))
    far = cleaning.outliers(values, residuals) & cleaning.is_lone(residuals, elsewhere)
    return np.asarray(far & (np.abs(residuals) == worst[line]))
