"""The second stage: each line over a series of trials, from its means in each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from recommender.arrays import Floats, Ints
from recommender.trials import reml
from recommender.trials.series_model import Covariate, SeriesModel
from recommender.trials.single import TrialFit

ERROR_PRIOR = 4
"""Degrees of freedom of belief that a trial's error is like the others'."""
ALIKE = 2.0
"""In a BLUE, trials count alike up to this ratio of error variance to the usual, so that it stays near the
plain mean over trials that a breeder can check. A BLUP uses each trial's full weight."""
FEWEST_LINES = 3
FEWEST_LINKS = 20
"""Of lines that come again in another site, year or trial, to measure that interaction for all the rest."""


@dataclass(frozen=True, eq=False)
class SeriesFit:
    """In the trait's unit. What the trials cannot tell is NaN."""

    lines: Ints
    """In ascending order. The next four arrays follow it."""
    blues: Floats
    blue_errors: Floats
    blups: Floats
    reliabilities: Floats
    """Of a line's difference from those tested with it. NaN unless `differences_shown`."""
    trials: Ints
    """In ascending order. The next two arrays follow it."""
    levels: Floats
    """What the average line would give in the trial."""
    networks: Ints
    """Trials that no line connects have different numbers, and their lines are taken as equal on average."""
    variances: dict[str, float] = field(default_factory=dict)
    """REML's, of those that can be told apart: "line", its interactions with "site", "year" and "trial",
    "group" (between years of entry) and "error" (of a plot). Without "error", "trial" includes it."""
    heritability: float = np.nan
    """Of the lines' means over the series, at those variances."""
    differences_shown: bool = False
    unmeasured: list[str] = field(default_factory=list)
    """Of "site", "year" and "trial", those whose interaction with lines is taken for part of "line"."""


def gather(fits: Sequence[TrialFit], sites: Sequence[object], years: Sequence[float]) -> pd.DataFrame:
    """A record for each line in each trial, as `fit_series` takes them but for `is_check`."""
    return pd.concat(
        [
            pd.DataFrame(
                {
                    "trial": trial,
                    "site": site,
                    "year": float(year),
                    "line": fit.lines,
                    "plots": fit.counts,
                    "mean": fit.means,
                    "standard_error": fit.standard_errors,
                    "mean_variance": fit.mean_variances,
                    "deregressed": fit.deregressed,
                    "deregressed_variance": fit.deregressed_variances,
                    "error_variance": fit.error_variance,
                    "error_freedom": fit.error_freedom,
                    "heritability": fit.heritability,
                    "differences_shown": fit.differences_shown,
                }
            )
            for trial, (fit, site, year) in enumerate(zip(fits, sites, years, strict=True))
        ],
        ignore_index=True,
    )


@dataclass(frozen=True, eq=False)
class Standardised:
    """Records as `SeriesModel` takes them: y is a value less its trial's centre, over `scale`."""

    records: pd.DataFrame
    lines: Ints
    trials: Ints
    centres: Floats
    scale: float
    error_variance: float
    error_freedom: float


def standardise(records: pd.DataFrame, column: str, alike: float = 1) -> Standardised:
    """`column` is "mean" or "deregressed". A trial with no error of its own takes the others'.

    Error variances are drawn towards the usual one by the factor `alike`.
    """
    lines, line = np.unique(records["line"].to_numpy(), return_inverse=True)
    trials, firsts, trial = np.unique(records["trial"].to_numpy(), return_index=True, return_inverse=True)
    values = records[column].to_numpy()
    centres = np.bincount(trial, values) / np.bincount(trial)
    scale = float((values - centres[trial]).std()) or 1.0
    errors, freedom = (records[name].to_numpy()[firsts] for name in ("error_variance", "error_freedom"))
    squares = np.nan_to_num(errors) * freedom
    pooled = float(squares.sum() / freedom.sum()) if freedom.any() else np.nan
    ratios = (squares / pooled + ERROR_PRIOR) / (freedom + ERROR_PRIOR)
    ratios /= ratios.clip(1 / alike, alike)
    per_plot = (records[f"{column}_variance"] / records["error_variance"]).fillna(1 / records["plots"])
    variance = per_plot * pooled * ratios[trial] / scale**2
    scaled = records[["site", "year"]].assign(
        line=line, trial=trial, y=(values - centres[trial]) / scale, variance=variance
    )
    return Standardised(scaled, lines, trials, centres, scale, pooled, float(freedom.sum()))


def fit_series(records: pd.DataFrame, *, with_means: bool = True) -> SeriesFit:
    """`records` are those of `gather`, with `is_check`. The variances and reliabilities need no means."""
    data = standardise(records, "deregressed")
    line, trial = (data.records[name].to_numpy() for name in ("line", "trial"))
    incidence = sparse.csr_array((np.ones(len(line)), (trial, line)))
    networks = connected_components(incidence @ incidence.T)[1]
    repeats = len(line) - len(data.lines) - len(data.trials) + networks.max() + 1
    estimable = len(data.lines) - networks.max() >= FEWEST_LINES and (data.error_freedom or repeats >= 2)
    estimable = estimable and np.ptp(data.records["y"].to_numpy()) > 0
    groups = _years_of_entry(records, line)
    # Without an error of their own, line x trial stands for it.
    doubtful = ("site", "year", "trial") if data.error_freedom else ("site", "year")
    unmeasured = [name for name in doubtful if _is_barely_linked(records, name)]
    model = SeriesModel(data.records, data.error_freedom, groups, random=True, without=unmeasured)
    best = model.estimate() if estimable else None
    variances = {} if best is None else dict(zip(model.names, best.variances.tolist(), strict=True))
    unknown = np.full(len(data.lines), np.nan)
    blues, errors, levels = (
        _blues(records, networks, variances, data.scale) if with_means else (unknown, unknown, data.centres)
    )
    fit = SeriesFit(data.lines, blues, errors, unknown, unknown, data.trials, levels, networks)
    if best is None:
        return fit

    solutions, weights = model.posterior(best)
    values = weights @ np.array([each.lines for each in solutions])
    if groups:
        values += (weights @ np.array([each.effects for each in solutions]))[groups.level] * groups.value
    # The lines' common level is never known, and takes nothing from a comparison between them.
    rivals = np.bincount(line, np.bincount(trial)[trial]) / np.bincount(line)
    between = rivals / np.maximum(rivals - 1, 1)
    reliabilities = (between * (weights @ np.array([each.reliabilities for each in solutions]))).clip(
        0, 0.999
    )
    if len(data.trials) == 1:
        heritability, shown = records["heritability"].iloc[0], bool(records["differences_shown"].all())
    else:
        heritability = np.clip(np.mean(between * best.solution.reliabilities), 0, 1)
        shown = reml.is_shown(model, best, [model.names.index("line")])
    in_unit = {name: (variance - reml.ZERO) * data.scale**2 for name, variance in variances.items()}
    return replace(
        fit,
        blups=blues.mean() + data.scale * (values - values.mean()),
        reliabilities=reliabilities if shown else unknown,
        variances=in_unit
        | ({"error": variances["error"] * data.error_variance} if data.error_freedom else {}),
        heritability=float(heritability),
        differences_shown=shown,
        unmeasured=unmeasured,
    )


def links(records: pd.DataFrame, by: str) -> int:
    """The degrees of freedom of the lines' interaction with "site", "year" or "trial"."""
    levels = records.groupby("line")[by].nunique().clip(lower=1)
    return int((levels - 1).sum() - max(records[by].nunique() - 1, 0))


def _is_barely_linked(records: pd.DataFrame, by: str) -> bool:
    """Whether little but the checks come again.

    Those few would decide how much of all the lines' variance is merit, and by chance it could be none.
    """
    return links(records, by) < min(FEWEST_LINKS, records["line"].nunique() / 4)


def _years_of_entry(records: pd.DataFrame, line: Ints) -> Covariate | None:
    """Lines that enter together share a level, so that progress is not shrunk away. Checks have none."""
    by_line = records.groupby(line)
    level = pd.factorize(by_line["year"].min().mask(by_line["is_check"].all()))[0]
    return Covariate(level.clip(0), (level >= 0) * 1.0) if level.max() > 0 else None


def _blues(
    records: pd.DataFrame, networks: Ints, variances: dict[str, float], scale: float
) -> tuple[Floats, Floats, Floats]:
    """Lines' means, their standard errors, and trials' levels. `variances` are in units of `scale`."""
    data = standardise(records, "mean", ALIKE)
    if len(data.trials) == 1:
        alone = records.sort_values("line")
        return alone["mean"].to_numpy(), alone["standard_error"].to_numpy(), data.centres
    model = SeriesModel(data.records, data.error_freedom)
    if variances:
        rescaled = {
            name: v * (1 if name == "error" else (scale / data.scale) ** 2) for name, v in variances.items()
        }
    else:
        # Too few repeats to weigh the trials by: they count alike.
        model, rescaled = SeriesModel(data.records.assign(variance=1.0), 1), {"error": 1.0}
    means, errors, effects = model.unshrunk(np.array([rescaled.get(name, 0) for name in model.names]))
    network = np.zeros(len(means), int)
    network[model.line] = networks[model.trial]
    offsets = np.bincount(network, means) / np.bincount(network)
    levels = data.centres + data.scale * (effects + offsets[networks])
    blues = levels.mean() + data.scale * (means - offsets[network])
    return blues, data.scale * np.sqrt(errors) * (1 if variances else np.nan), levels
