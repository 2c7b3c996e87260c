"""Choosing a trial's model from its layout, and estimating its variances."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from recommender.arrays import Floats, Ints
from recommender.trials import reml
from recommender.trials.matrices import DesignMatrix, indicators
from recommender.trials.plot_model import PlotEffects, PlotModel
from recommender.trials.reml import Likelihood
from recommender.trials.surface import BLOCKS, FEWEST_POSITIONS, layout_terms

FEWEST_REPEATS = 2
"""Degrees of freedom among repeated plots, below which error cannot be told from genetics."""
SMALLEST_FAMILY = 5
ERROR_PRIOR = 2.0
"""Degrees of freedom. Without it a surface can run through a few checks' plots, and leave them no error."""
SURFACE_GAIN = 2.0
"""The log likelihood that positions must add, so that an even field is left to its blocks."""


@dataclass(frozen=True, eq=False)
class DesignFit:
    model: PlotModel
    fit: Likelihood[PlotEffects]
    """With the lines random."""
    held: Mapping[str, float]
    """The variances that were not estimated."""
    complete: list[str]
    """The name of the fixed term of complete replicates, if there is one."""
    layout: list[str]
    """The random terms that are ground, not genetics."""
    family: DesignMatrix
    """Lines by effects: picks each line's family effect."""
    average: Floats
    """Times the effects, the ground that a mean stands for: this field's average, in any block."""
    measures_error: bool
    replicated: bool
    """Whether most lines have several plots."""

    def with_lines_fixed(self) -> Likelihood[PlotEffects]:
        return _estimate(self.model, {**self.held, "line": reml.UNBOUNDED}, self.fit.variances)


def fit_design(
    y: Floats, line: Ints, plots: pd.DataFrame, field: Ints, held: Mapping[str, float]
) -> DesignFit:
    """`y` is standardised, `line` counts from zero, and `field` is as `surface.fields` gives it."""
    _, first_plots, counts = np.unique(line, return_index=True, return_counts=True)
    blocking = layout_terms(plots, np.full(len(plots), -1))
    fixed, complete, blocks = _split_blocking(blocking, line)
    measures_error = len(y) - len(counts) - (fixed.shape[1] - 1) >= FEWEST_REPEATS
    replicated = measures_error and bool(np.mean(counts > 1) > 0.5)
    genetics = {} if replicated else _families(plots)
    # Without repeats the error holds the lines' own effects too.
    held = held if measures_error else {"line": reml.ZERO}
    model = PlotModel(y, line, fixed, blocks | genetics)
    fit = _estimate(model, held)
    if surface := _surface(plots, field, blocking, bool(blocks)):
        larger = PlotModel(
            y,
            line,
            fixed,
            blocks | surface | genetics,
            0 if replicated or not measures_error else ERROR_PRIOR,
        )
        if (better := _estimate(larger, held)).log > fit.log + SURFACE_GAIN:
            model, fit = larger, better
    layout = [name for name in model.names if name not in genetics]
    family = model.design[first_plots] @ sparse.diags_array(model.columns(genetics) * 1.0)
    average = model.design.mean(axis=0) * model.columns(surface)
    average[0] = 1
    return DesignFit(model, fit, held, complete, layout, family, average, measures_error, replicated)


def solve_design(
    y: Floats, line: Ints, plots: pd.DataFrame, field: Ints, variances: Mapping[str, float]
) -> Floats:
    """The ground in `y`, under the model that `fit_design` chose and at its variances, which go by name."""
    terms = layout_terms(
        plots, field if variances.keys() - {*BLOCKS, "family", "line", "error"} else np.full(len(y), -1)
    )
    fixed = _split_blocking({name: z for name, z in terms.items() if name in BLOCKS}, line)[0]
    terms |= _families(plots) if "family" in variances else {}
    model = PlotModel(y, line, fixed, {name: z for name, z in terms.items() if name in variances})
    effects = model(np.array([variances[name] for name in (*model.names, "line", "error")])).solution.effects
    return np.asarray(model.design @ (effects * ~model.columns(["family"])))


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


def _families(plots: pd.DataFrame) -> dict[str, DesignMatrix]:
    """Sibs are often sown side by side, and without this term their merit would pass for good ground."""
    sizes = plots.groupby("family")["line"].transform("nunique")
    members = indicators(plots["family"].where(sizes >= SMALLEST_FAMILY))
    return {"family": members} if members.shape[1] > 2 else {}
