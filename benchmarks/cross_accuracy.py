"""Predicted crosses beside PopVar's on real barley, and beside SoyNAM's families as they grew.

python -m benchmarks.cross_accuracy
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.programmes import SHARED
from benchmarks.timing import print_table
from recommender.arrays import Floats
from recommender.crossing.effects import MarkerEffects, solve_effects
from recommender.crossing.inheritance import Inheritance, learn_inheritance
from recommender.crossing.lines import CrossingLines, Progeny
from recommender.crossing.progeny import CrossModel
from recommender.genomics.doses import from_doses, signed

BARLEY_TRAITS = ["fhb", "yield"]
SOY_TRAITS = ["yield", "protein", "oil", "height", "maturity"]


def barley(shared: Path) -> tuple[pd.DataFrame, CrossingLines, MarkerEffects]:
    """PopVar's answers, with the parents as rows of the lines; the lines with GEBVs; and rrBLUP's effects."""
    files = ("lines.csv", "markers.csv.gz", "map.csv", "rrblup_effects.csv")
    gebvs, doses, places, effects = (pd.read_csv(shared / "crosses" / name, index_col=0) for name in files)
    lines = CrossingLines(
        gebvs[BARLEY_TRAITS].to_numpy(),
        from_doses(doses.loc[gebvs.index, places.index].to_numpy(float), 2),
        chromosomes=places.chromosome.to_numpy(),
        centimorgans=places.cM.to_numpy(),
    )
    popvar = pd.read_csv(shared / "crosses" / "popvar.csv")
    for parent in ("female", "male"):
        popvar[parent] = gebvs.index.get_indexer(popvar[parent])
    return popvar, lines, MarkerEffects(effects.loc[places.index].to_numpy(), np.zeros(2), np.ones(2))


def like_popvar(inheritance: Inheritance, popvar: pd.DataFrame) -> pd.DataFrame:
    """Our variance and correlation for each of its rows."""
    ours = popvar.copy()
    for (progeny, trait), rows in popvar.groupby(["progeny", "trait"]):
        female, male, column = rows.female.to_numpy(), rows.male.to_numpy(), BARLEY_TRAITS.index(trait)
        found = CrossModel(inheritance, np.r_[female, male], Progeny(progeny)).covariance(female, male)
        ours.loc[rows.index, "variance"] = found[:, column, column]
        ours.loc[rows.index, "correlation"] = found[:, 0, 1] / np.sqrt(found[:, 0, 0] * found[:, 1, 1])
    return ours


def weakest_agreement(ours: pd.DataFrame, popvar: pd.DataFrame) -> float:
    """The correlation of the sds, for the trait and kind of progeny where it is lowest."""
    groups = popvar.groupby(["progeny", "trait"]).groups.values()
    return min(np.sqrt(ours.variance[rows]).corr(np.sqrt(popvar.variance[rows])) for rows in groups)


def beside_popvar() -> None:
    popvar, lines, effects = barley(SHARED)
    phenotypes = pd.read_csv(SHARED / "crosses" / "phenotypes.csv", index_col=0)
    names = pd.read_csv(SHARED / "crosses" / "lines.csv").line
    cases = {
        "The same effects": learn_inheritance(lines, effects),
        "GEBVs and the map": learn_inheritance(lines),
        "Phenotypes and the map": learn_inheritance(
            replace(lines, values=phenotypes.loc[names, BARLEY_TRAITS].to_numpy())
        ),
        "GEBVs, half the markers mapped": learn_inheritance(
            replace(lines, chromosomes=np.where(np.arange(len(lines.chromosomes)) % 2, lines.chromosomes, -1))
        ),
        "GEBVs, no map, no families": learn_inheritance(replace(lines, chromosomes=None)),
    }

    def row(name: str) -> list[object]:
        ours = like_popvar(cases[name], popvar)
        errors = (ours.variance / popvar.variance - 1).abs(), (ours.correlation - popvar.correlation).abs()
        return [name, f"{weakest_agreement(ours, popvar):.4f}", *(f"{each.max():.1g}" for each in errors)]

    header = [
        "From",
        "r of the sds",
        "Largest relative error of a variance",
        "Largest error of a correlation",
    ]
    print_table(header, map(row, cases))


def soynam() -> tuple[CrossingLines, pd.DataFrame]:
    """Each line's mean over its environments, as a deviation from theirs; and its plots, likewise."""
    folder = SHARED / "trials" / "soynam"
    plots = pd.read_csv(folder / "plots.csv.gz", low_memory=False).query("is_check == 0")
    plots[SOY_TRAITS] -= plots.groupby("env")[SOY_TRAITS].transform("mean")
    doses = pd.read_csv(folder / "markers.csv.gz", index_col=0)
    doses = doses[doses.index.isin(plots.line)]
    families = plots.groupby("line").family.first()[doses.index].to_numpy(int)
    doses = doses.fillna(doses.groupby(families).transform("mean")).fillna(doses.mean())
    places = doses.columns.str.extract(r"Gm(\d+)_(\d+)").to_numpy(float)
    lines = CrossingLines(
        plots.groupby("line")[SOY_TRAITS].mean().loc[doses.index].to_numpy(),
        from_doses(doses.to_numpy(), 2),
        chromosomes=places[:, 0].astype(int),
        base_pairs=places[:, 1],
        families=families,
    )
    return lines, plots[plots.line.isin(doses.index)]


def parents_of_families(lines: CrossingLines) -> np.ndarray:
    """Calls of the common parent, and then of each family's other one. The data has none of its own for them.

    The common parent's allele is in every family, and the other parent differs where a family segregates.
    """
    shares = pd.DataFrame(signed(lines.calls)).groupby(lines.families).mean().to_numpy()
    common = np.where(shares.mean(axis=0) > 0, 1, -1)
    return from_doses(np.vstack([common, np.where(shares * common < 0.6, -common, common)]) + 1.0, 2)


def genetic_sd(plots: pd.DataFrame, trait: str) -> float:
    """Within one family: the root of the mean covariance of its lines between two environments."""
    between = plots.pivot_table(trait, "line", "env").cov(min_periods=20).to_numpy()
    apart = between[np.triu_indices(len(between), 1)]
    return float(np.sqrt(max(np.nanmean(apart), 0))) if np.isfinite(apart).any() else np.nan


def families_left_out() -> None:
    lines, plots = soynam()
    parents, names = parents_of_families(lines), np.unique(lines.families)
    known = learn_inheritance(lines)
    predicted: list[Floats] = []
    for at, family in enumerate(names, start=1):
        others = lines.families != family
        effects = solve_effects(lines.calls[others], lines.values[others])
        calls, pair = parents[[0, at]], (np.array([0]), np.array([1]))
        values = signed(calls) @ effects.values + effects.intercepts
        two = replace(known, lines=CrossingLines(values), calls=calls, call_rows=np.arange(2), values=values)
        model = CrossModel(replace(two, effects=effects), np.arange(2), Progeny.RIL)
        predicted.append(np.array([model.mean(*pair)[0], np.sqrt(model.covariance(*pair)[0].diagonal())]))
    means, sds = np.transpose(predicted, (1, 2, 0))
    seen_means = pd.DataFrame(lines.values).groupby(lines.families).mean().to_numpy().T
    seen_sds = [[genetic_sd(plots[plots.family == each], trait) for each in names] for trait in SOY_TRAITS]

    def row(at: int) -> list[object]:
        table = pd.DataFrame(
            {"mean": means[at], "sd": sds[at], "seen": seen_means[at], "seen_sd": seen_sds[at]}
        ).dropna()
        agreement = (
            table["mean"].corr(table.seen),
            table.sd.corr(table.seen_sd),
            table.sd.mean() / table.seen_sd.mean(),
        )
        return [SOY_TRAITS[at], len(table), *(f"{each:.2f}" for each in agreement)]

    header = ["Trait", "Families", "r of the means", "r of the sds", "Sd, predicted over observed"]
    print_table(header, map(row, range(len(SOY_TRAITS))))
    header = ["Family", "Yield, predicted", "Yield, observed", "Sd, predicted", "Sd, observed"]
    columns = np.round([names, means[0], seen_means[0], sds[0], seen_sds[0]]).astype(int)
    print_table(header, columns.T.tolist())


if __name__ == "__main__":
    beside_popvar()
    families_left_out()
