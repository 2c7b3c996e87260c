"""The analysis of trials beside lme4 and SpATS: agreement, closeness to the truth, and CPU seconds.

python -m benchmarks.trial_peers [textbook] [fields] [speed]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.programmes import SHARED
from benchmarks.timing import cpu_seconds, print_table, r_result
from recommender.threads import use_one_thread
from recommender.trials.gain import by_first_year
from recommender.trials.series import fit_series
from tests.series import SeriesPlan, fit_trials, read_textbook, simulate_series

RUNS = 30
FIELDS = {
    "50 lines, 3 replicates": SeriesPlan(50, reps=3, soil=1),
    "150 lines, 2 replicates": SeriesPlan(150, soil=1),
    "150 lines, 2 replicates, very uneven": SeriesPlan(150, soil=2),
    "150 lines, 2 replicates, nearly even": SeriesPlan(150, soil=0.2),
    "300 lines, augmented": SeriesPlan(300, checks=4, check_plots=10, reps=1, soil=1),
}
_TABLE = """
d <- data.frame(y, line = factor(line), env = factor(env), site = factor(location), year = factor(year),
                rep = factor(rep), block = factor(block), row, col, R = factor(row), C = factor(col))
"""
_SPATS = """SpATS::SpATS("y", genotype = "line", genotype.as.random = TRUE, data = d, random = ~ R + C,
    fixed = if (nlevels(d$rep) > 1) ~ rep, spatial = ~ SpATS::PSANOVA(col, row, nseg = c(10, 10)),
    control = list(monitoring = 0))"""
_LAYOUT = "(1 | env:rep) + (1 | line:env) + (1 | line:site) + (1 | line:year)"


def in_r(code: str, plots: pd.DataFrame) -> np.ndarray:
    labels = ["env", "location", "year", "rep", "block"]
    columns = plots.reindex(columns=[*labels, "line", "row", "col"]).fillna(0)
    columns[labels] = columns[labels].apply(lambda column: pd.factorize(column)[0])
    start = "suppressMessages({library(SpATS); library(lme4)})\n"
    return r_result(start + code, y=plots["value"], **{str(name): values for name, values in columns.items()})


def textbook() -> Iterator[list[object]]:
    for name, spatial, pool in (
        ("john.alpha", True, False),
        ("besag.met", False, True),
        ("besag.met", False, False),
    ):
        plots, names = read_textbook(SHARED, name)
        theirs = pd.read_csv(SHARED / "trials" / "textbook" / f"{name}.lme4.csv", index_col="line").loc[names]
        fits, records = fit_trials(plots, spatial, pool)
        ours = fit_series(records)
        pairs = ((ours.blues, theirs["blue"]), (ours.blups, theirs["blup"] + theirs["blue"].mean()))
        worst = [f"{np.abs(a / b - 1).max():.2%}" for a, b in pairs]
        heritability = fits[0].heritability if len(fits) == 1 else ours.heritability
        yield [name + ", errors pooled" * pool, f"BLUEs within {worst[0]}, BLUPs {worst[1]}", heritability]
    for name in ("gilmour.serpentine", "stroup.nin"):
        plots, names = read_textbook(SHARED, name)
        theirs = pd.read_csv(SHARED / "trials" / "textbook" / f"{name}.spats.csv", index_col="line").loc[
            names
        ]
        fits, records = fit_trials(plots)
        yield [
            name,
            f"r = {np.corrcoef(fit_series(records).blups, theirs['blup'])[0, 1]:.3f}",
            fits[0].heritability,
        ]
    trend = by_first_year(fit_trials(read_textbook(SHARED, "edwards.oats")[0])[1])
    yield ["edwards.oats", f"gain {trend.slope:.2f}, standard error {trend.standard_error:.2f}", ""]


def fields() -> Iterator[list[object]]:
    for name, plan in FIELDS.items():
        runs = [simulate_series(plan, seed) for seed in range(RUNS)]
        together = pd.concat([plots.assign(env=number) for number, (plots, _) in enumerate(runs)])
        each = f"function(d) {{m <- {_SPATS}; m$coeff[levels(d$line)]}}"
        theirs = in_r(f"{_TABLE}result <- sapply(split(d, d$env), {each})", together).reshape(RUNS, -1)
        ours = [fit_series(fit_trials(plots)[1]).blups for plots, _ in runs]
        r = [
            [np.corrcoef(v, truth)[0, 1] for v, (_, truth) in zip(side, runs, strict=True)]
            for side in (ours, theirs)
        ]
        between = np.mean([np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)])
        yield [name, *np.mean(r, axis=1), f"{np.std(np.subtract(*r), ddof=1) / RUNS**0.5:.3f}", between]


def speed() -> Iterator[list[object]]:
    """Ours gives BLUEs, BLUPs and all their errors. A peer's one fit with lines random gives only BLUPs."""
    lines_random = "lmer(y ~ rep + (1 | rep:block) + (1 | line), d)"
    series = f"lmer(y ~ env + (1 | line) + {_LAYOUT}, d)"
    cases = [
        ("1,000 lines, 2 replicates, spatial", SeriesPlan(1000, soil=1), "SpATS", _SPATS),
        ("3,000 lines, augmented, spatial", SeriesPlan(3000, 4, 75, 1, soil=1), "SpATS", _SPATS),
        ("1,000 lines, alpha design", SeriesPlan(1000, block_size=20), "lme4, BLUPs only", lines_random),
        (
            "1,000 lines, alpha design",
            SeriesPlan(1000, block_size=20),
            "lme4, BLUEs and BLUPs",
            f"{lines_random}; lmer(y ~ rep + line + (1 | rep:block), d)",
        ),
        ("1,000 lines, 5 sites, 3 years", SeriesPlan(1000, sites=5, years=3), "lme4, BLUPs only", series),
        ("barrero.maize", None, "lme4, BLUPs only", series),
    ]
    for name, plan, peer, code in cases:
        plots = simulate_series(plan, 0)[0] if plan else read_textbook(SHARED, name)[0]
        ours = cpu_seconds(lambda plots=plots: fit_series(fit_trials(plots)[1]), 3)
        theirs = float(in_r(f"{_TABLE}result <- sum(system.time({{{code}}})[1:2])", plots)[0])
        yield [name, f"{len(plots):,}", peer, ours, theirs, theirs / ours]


STUDIES = {
    "textbook": (textbook, ["Trial", "Beside the published answer", "Heritability"]),
    "fields": (fields, ["Simulated field", "Ours", "SpATS", "Error of the difference", "With each other"]),
    "speed": (speed, ["Trials", "Plots", "Peer", "Ours, s", "Peer, s", "Times as fast"]),
}

if __name__ == "__main__":
    use_one_thread()
    for study, header in map(STUDIES.__getitem__, sys.argv[1:] or STUDIES):
        print_table(header, study())
