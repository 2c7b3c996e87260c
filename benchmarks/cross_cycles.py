"""Gain over ten simulated cycles: the default plan beside crossing the best lines.

python -m benchmarks.cross_cycles [--repeats 30] [--steps 6] [--crosses 10] [--accepted 40] [--genes 300]

Each cycle raises doubled haploids from the crosses, tests them, predicts them from markers with the last
three cycles' results, and accepts the best as possible parents. The genes are not among the markers.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.cross_plans import mapped
from benchmarks.timing import print_table
from recommender.arrays import Ints
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import CrossingLines, Progeny
from recommender.crossing.plans import DEFAULT_DIVERSITY, Planner
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.crossing.scores import CrossGoal, score_crosses
from recommender.genomics.kernels import relationship_features
from recommender.prediction.gblup import fit_gblup
from recommender.simulation.genome import Genome
from recommender.simulation.traits import CAUSAL_LOCI

CYCLES, LINES, MARKERS, HERITABILITY = 10, 200, 480, 0.5
Choice = Callable[[CrossingLines, Ints, int], tuple[Ints, Ints]]
"""From the cohort, its accepted lines (the best first) and the number of crosses, to females and males."""


def best_pairs(lines: CrossingLines, accepted: Ints, crosses: int) -> tuple[Ints, Ints]:
    female, male = all_pairs(accepted)
    best = np.argsort(-lines.values[female, 0] - lines.values[male, 0])[:crosses]
    return female[best], male[best]


def best_lines_twice(lines: CrossingLines, accepted: Ints, crosses: int) -> tuple[Ints, Ints]:
    return accepted[:crosses], np.roll(accepted[:crosses], 1)


def planned(diversity: int) -> Choice:
    def choose(lines: CrossingLines, accepted: Ints, crosses: int) -> tuple[Ints, Ints]:
        model = CrossModel(learn_inheritance(lines), accepted, Progeny.DH)
        female, male = all_pairs(accepted)
        merit = score_crosses(model, female, male, CrossGoal(np.ones(1))).merit
        pairs = Planner(model, female, male, merit, crosses).plan(diversity).pairs
        return female[pairs], male[pairs]

    return choose


def gains(choose: Choice, crosses: int, accepted: int, genes: int, seed: int) -> np.ndarray:
    """The lines' mean true value after each cycle, in standard deviations of the founders."""
    rng = np.random.default_rng(seed)
    genome = Genome(MARKERS + genes, rng)
    alleles, effects = genome.varieties(LINES), np.zeros(MARKERS + genes)
    effects[rng.choice(MARKERS + genes, genes, replace=False)] = rng.normal(size=genes)
    effects /= np.std(alleles @ effects)
    start, markers, tested, results, found = np.mean(alleles @ effects), effects == 0, [], [], []
    for _ in range(CYCLES):
        tested.append(alleles[:, markers])
        results.append(alleles @ effects + rng.normal(0, np.sqrt(1 / HERITABILITY - 1), len(alleles)))
        features = relationship_features(np.vstack(tested[-3:]).astype(np.float32) * 2 - 1)
        gebv = fit_gblup(features, np.arange(len(features)), np.concatenate(results[-3:])).gebv[
            -len(alleles) :
        ]
        whole = mapped(genome, alleles, gebv[:, None])
        kept = {name: getattr(whole, name)[..., markers] for name in ("calls", "chromosomes", "centimorgans")}
        pairs = zip(*choose(replace(whole, **kept), np.argsort(-gebv)[:accepted], crosses), strict=True)
        alleles = np.vstack(
            [genome.cross(alleles[one], alleles[other], LINES // crosses) for one, other in pairs]
        )
        found.append(np.mean(alleles @ effects) - start)
    return np.array(found)


def _ratio(ours: np.ndarray, theirs: np.ndarray) -> str:
    """Of the means over paired repeats, with its standard error by the delta method."""
    ratio = ours.mean() / theirs.mean()
    return f"{ratio:.2f} ± {np.std(ours - ratio * theirs, ddof=1) / theirs.mean() / len(ours) ** 0.5:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--crosses", type=int, default=10)
    parser.add_argument("--accepted", type=int, default=40)
    parser.add_argument("--genes", type=int, default=CAUSAL_LOCI)
    parser.add_argument("--steps", type=int, nargs="+", default=[DEFAULT_DIVERSITY])
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.repeats)

    def run(choose: Choice) -> np.ndarray:
        return np.array([gains(choose, given.crosses, given.accepted, given.genes, seed) for seed in seeds])

    best, twice = run(best_pairs), run(best_lines_twice)

    def row(name: str, found: np.ndarray) -> list[object]:
        last = found[:, -1]
        return [name, *found.mean(axis=0)[[0, 4, -1]], _ratio(last, best[:, -1]), _ratio(last, twice[:, -1])]

    def rows():
        yield row("The pairs with the best mean", best)
        yield row("The best lines, each used twice", twice)
        yield from (row(f"The plan at step {step}", run(planned(step))) for step in given.steps)

    print_table(["Crosses", "Cycle 1", "Cycle 5", "Cycle 10", "Times the first", "Times the second"], rows())


if __name__ == "__main__":
    main()
