"""A target site among the trials: which of them stand for it, and what an average line would do there."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Floats
from recommender.errors import UserError
from recommender.prediction.mixed import fit_mixed
from recommender.trials.matrices import indicators

FEWEST_FOR_A_FOREST = 5


@dataclass(frozen=True)
class Site:
    likeness: "pd.Series[float]"
    """By environment, summing to one."""
    mean: float
    scale: float
    """How much wider lines spread there than in a usual trial."""


def describe_site(name: str, environments: pd.DataFrame, covariates: pd.DataFrame | None) -> Site:
    """`name` is an environment, a location, or a row of `covariates`, which is indexed by either."""
    same = (environments.index == name) | (environments["location"] == name).to_numpy()
    known, wanted = _covariates(name, environments, same, covariates)
    if same.any():
        likeness = pd.Series(same.astype(float), environments.index)
    elif len(known):
        distance = ((known - wanted) ** 2).mean(axis=1)
        likeness = np.exp(2 * (distance.min() - distance)).reindex(environments.index, fill_value=0)
    else:
        places = sorted({*environments["location"].dropna()}) or list(environments.index)
        listed = ", ".join(places[:20]) + ", ..." * (len(places) > 20)
        raise UserError(
            f"No plots of this trait come from {name}. Name an environment or location ({listed}), "
            "or give site covariates for it and for the trials."
        )
    likeness /= likeness.sum()
    if name in environments.index:
        mean = float(environments["mean"][name])
    else:
        mean = site_mean(name, environments) if same.any() else float(likeness @ environments["mean"])
        if len(known) >= FEWEST_FOR_A_FOREST:
            from sklearn.ensemble import RandomForestRegressor

            forest = RandomForestRegressor(200, max_features=0.5, random_state=0)
            forest.fit(known.to_numpy(), environments["mean"][known.index])
            from_forest = float(forest.predict(wanted[None])[0])
            mean = (mean + from_forest) / 2
    return Site(likeness, mean, float(likeness @ environments["scale"]))


def _covariates(
    name: str, environments: pd.DataFrame, same: Bools, covariates: pd.DataFrame | None
) -> tuple[pd.DataFrame, Floats]:
    """The standardised covariates of the trials that have any, and of the site. Empty without either."""
    if covariates is not None:
        by_location = covariates.reindex(environments["location"]).set_axis(environments.index)
        known = covariates.reindex(environments.index).fillna(by_location)
        wanted = (covariates.loc[[name]] if name in covariates.index else known[same]).mean()
        known = known.loc[:, (known.std() > 0) & wanted.notna()].dropna(how="all")
        if known.size:
            wanted = (wanted[known.columns] - known.mean()) / known.std()
            return ((known - known.mean()) / known.std()).fillna(0), wanted.to_numpy()
    return pd.DataFrame(), np.zeros(0)


def site_mean(location: str, environments: pd.DataFrame) -> float:
    """The location's mean in an average year, from trial mean = location + year + error."""
    means = environments["mean"].to_numpy()
    if not np.ptp(means):
        return float(means.mean())
    places = environments["location"].fillna(environments.index.to_series()).to_numpy()
    years = {"year": indicators(environments["year"])}
    fit = fit_mixed(means - means.mean(), pd.factorize(places)[0], np.ones((len(means), 1)), years)
    return float(means.mean() + fit.fixed[0] + fit.parts["line"][places == location][:1].sum())
