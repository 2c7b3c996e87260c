"""Scoring engines on plots that they never saw.

A fold is given only its training plots' values, so no test record can reach cleaning, fields or variances.
Predictions are compared with raw plot values, averaged for each line in each environment.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from recommender.errors import UserError
from recommender.prediction.engines import DEFAULT, MULTI_TRAIT, find_engine
from recommender.prediction.estimates import Estimate, Training
from recommender.prediction.field import Corrected, PlotFilters
from recommender.prediction.means import FEWEST_LINES, FEWEST_REPEATS
from recommender.prediction.population import Population
from recommender.prediction.predicting import Plots, train
from recommender.prediction.schemes import SCHEMES, Split, Splitter
from recommender.prediction.sites import site_mean

TOP_SHARE = 1 / 8
FEWEST_TO_CORRELATE = 5


@dataclass(frozen=True)
class Validation:
    schemes: Sequence[str] = ()
    engines: Sequence[str] = ()
    """Without any of either, `with_defaults` chooses what the data allow."""
    folds: int | None = None
    filters: PlotFilters = PlotFilters()  # noqa: RUF009 (it is frozen)
    seed: int = 0


def with_defaults(settings: Validation, plots: Plots, population: Population) -> Validation:
    """New lines where markers can predict them; otherwise known lines elsewhere, or their other plots."""
    layout = plots.layout[~population.is_check[plots.layout["line"]]]
    if population.genotyped[layout["line"].unique()].sum() >= FEWEST_LINES:
        scheme, engines = "cv1", [DEFAULT, "gblup"]
    else:
        elsewhere = (layout.groupby("line")["env"].nunique() > 1).sum() >= FEWEST_LINES
        scheme, engines = "cv2" if elsewhere else "random", [DEFAULT]
    return replace(settings, schemes=settings.schemes or [scheme], engines=settings.engines or engines)


def folds(plots: Plots, population: Population, settings: Validation) -> Iterator[Callable[[], pd.DataFrame]]:
    """One task for each fold. `score` makes the table from their results."""
    if settings.folds is not None and settings.folds < 2:
        raise UserError("Validation needs at least 2 folds.")
    settings = with_defaults(settings, plots, population)
    splitter = Splitter(plots.layout, population, settings.folds, settings.seed)
    families: dict[int | None, tuple[Plots, Population]] = {None: (plots, population)}
    for scheme in dict.fromkeys(settings.schemes):
        if scheme not in SCHEMES:
            raise UserError(f"There is no scheme called {scheme}. Choose from: {', '.join(SCHEMES)}.")
        for split in SCHEMES[scheme].splits(splitter):
            if split.family not in families:
                members = np.flatnonzero(population.family == split.family)
                layout = plots.layout.assign(
                    line=pd.Index(members).get_indexer(pd.Index(plots.layout["line"]))
                )
                own = replace(plots, layout=layout).take(layout["line"].to_numpy() >= 0)
                families[split.family] = own, population.among(members)
            if split.family is not None:
                rows = population.family[plots.layout["line"]] == split.family
                split = Split(split.train[rows], {k: t[rows] for k, t in split.tests.items()}, split.family)
            if any(test.any() for test in split.tests.values()):
                yield partial(run_fold, *families[split.family], split, settings)


def run_fold(plots: Plots, population: Population, split: Split, settings: Validation) -> pd.DataFrame:
    """A row for each trait, engine, and test line in an environment, with its prediction and observation.

    The prediction is NaN for a line of which nothing was known.
    """
    known, trained, problems = plots.take(split.train), {}, []
    for trait in plots.values.columns:
        try:
            trained[trait] = train(known, population, trait, settings.filters)
            # Where whole trials are hidden, the next fold needs most of these fits again.
            plots.fits.update(trained[trait][0].new_fits.values())
        except UserError as problem:
            # A family or a year may lack one trait. The others are still scored.
            problems.append(problem)
    if not trained and split.family is None:
        raise problems[0]
    tables = []
    for engine in dict.fromkeys(settings.engines):
        if engine == MULTI_TRAIT and len(trained) < 2 <= len(plots.values.columns):
            continue
        estimates = find_engine(engine).fit({trait: pair[1] for trait, pair in trained.items()})
        for name, test in split.tests.items():
            for trait, estimate in estimates.items():
                table = _predict_cells(plots.take(test).of(trait), *trained[trait], estimate)
                if len(table):
                    tables.append(table.assign(trait=trait, scheme=name, engine=engine))
    return pd.concat(tables or [pd.DataFrame()]).assign(confined=split.family is not None)


def _predict_cells(
    test: pd.DataFrame, corrected: Corrected, training: Training, estimate: Estimate
) -> pd.DataFrame:
    population, data = training.population, training.data
    predictable = training.known
    if test.empty:
        return pd.DataFrame()
    cells = test.groupby(["env", "line"], as_index=False).agg(observed=("value", "mean"))
    line, seen = cells["line"].to_numpy(), cells["env"].isin(data.environments.index).to_numpy()
    table, column = estimate.values[:, None], np.full(len(cells), -1)
    if estimate.by_environment is not None:
        table = np.hstack([estimate.by_environment, table])
        column = estimate.by_environment.columns.get_indexer(pd.Index(cells["env"]))
    values = table[line, column]

    locations = test.groupby("env")["location"].first()
    new = locations.drop(data.environments.index, errors="ignore")
    means = {env: site_mean(location, data.environments) for env, location in new.items()}
    mean = cells["env"].map(means | data.environments["mean"].to_dict())
    scale = cells["env"].map(data.environments["scale"]).fillna(1)

    # The line means hold their own environments' share of interaction, and none of a new one's.
    shared = data.passing_variance + data.interaction_variance * len(data.lines) / len(data.records)
    genetic = data.genetic_variance + data.passing_variance
    r_gxe = np.sqrt((data.genetic_variance + shared * seen) / (genetic + data.interaction_variance))
    # An assumed line x year is part of the hidden plots: the known one in a known year, and else a new one.
    same_year = cells["env"].map(test.groupby("env")["year"].first()).isin(data.environments["year"])
    r_gxe *= (1 - training.evidence.year_share) ** np.where(same_year, -0.5, 0.5)
    trials = corrected.trials
    across = (genetic + data.interaction_variance) / (genetic + data.error_variance)
    plots_a_cell = trials["plots"] / trials["lines"]
    # Without repeats only the markers tell merit from error, which gives a lower bound.
    heritability = (
        1 / (1 + (1 / across - 1) / plots_a_cell)
        if data.repeats >= FEWEST_REPEATS
        else training.marker_heritability
    )
    return cells.assign(
        family=population.family[line],
        predicted=(mean + scale * values).where(predictable[line]),
        # A fold's level falls as its hidden lines get better, which would bias pooled correlations down.
        merit=values - table[predictable].mean(axis=0)[column],
        expected=r_gxe * np.sqrt(estimate.reliability[line]),
        heritability=(heritability * (1 - trials["field_share"])).mean(),
    )


def score(results: Sequence[pd.DataFrame], lower_is_better: Collection[str] = ()) -> pd.DataFrame:
    """A row for each trait, scheme and engine, with the folds pooled."""
    found = [result.dropna(subset="predicted") for result in results if len(result)]
    if not any(map(len, found)):
        raise UserError(
            "This scheme leaves no test line with markers or with plots elsewhere, so there is nothing to "
            "predict from. Import markers, or choose another scheme."
        )
    groups = pd.concat(found, ignore_index=True).groupby(["trait", "scheme", "engine"], sort=False)
    return pd.DataFrame(
        [
            {"trait": key[0], "scheme": key[1], "engine": key[2]} | _scores(cells, key[0] in lower_is_better)
            for key, cells in groups
        ]
    )


def _scores(cells: pd.DataFrame, lower_is_better: bool) -> dict[str, float]:
    within_families = _mean_correlation(cells[cells["family"] >= 0], ["env", "family"])
    # Trained on its own family, a line's prediction holds the family's mean for nothing.
    group = ["env", "family"] if cells["confined"].any() else ["env"]
    correlation = _mean_correlation(cells, group)
    ranks = cells.groupby(group)[["merit", "observed"]].rank(ascending=lower_is_better, method="first")
    sizes = cells.groupby(group)["line"].transform("size")
    picked = np.ceil(sizes * TOP_SHARE)
    top = ranks.le(picked, axis=0)
    # One fold in several can show differences by chance. Its promise does not speak for the others.
    promised = cells["expected"].notna().mean() > 0.5
    errors = (cells["predicted"] - cells["observed"]) ** 2
    return {
        "r_within_env": correlation,
        "r_within_family": within_families,
        "r_across_env": _mean_correlation(cells, ["trait"], "predicted"),
        "rmse": float((errors.groupby(cells["env"]).mean() ** 0.5).mean()),
        "success": float(top.all(axis=1).sum() / top["observed"].sum()),
        "expected_accuracy": float(cells["expected"].mean() if promised else np.nan),
        "realised_accuracy": float(np.clip(correlation / cells["heritability"].mean() ** 0.5, -1, 1)),
        "environments": cells["env"].nunique(),
        "records": len(cells),
        "chance": float((picked / sizes)[top["observed"]].mean()),
    }


def _mean_correlation(cells: pd.DataFrame, keys: list[str], column: str = "merit") -> float:
    """A group predicted all alike scores zero; one too small, or observed all alike, is left out."""
    groups = cells.groupby(keys)[[column, "observed"]]
    x, y = (cells[[column, "observed"]] - groups.transform("mean")).to_numpy().T
    sums = (
        pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y, "n": 1})
        .groupby(groups.ngroup().to_numpy())
        .sum()
    )
    sums = sums[(sums["n"] >= FEWEST_TO_CORRELATE) & (sums["yy"] > 0)]
    return float((sums["xy"] / np.sqrt(sums["yy"] * sums["xx"].clip(lower=1e-12 * sums["yy"]))).mean())
