"""Plans of crosses beside the exact optimum and beside greedy plans, on simulated parents.

python -m benchmarks.cross_plans
"""

from itertools import combinations

import numpy as np

from benchmarks.timing import print_table
from recommender.arrays import Floats, Ints
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import CrossingLines, Progeny
from recommender.crossing.plans import Planner
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.crossing.scores import CrossGoal, CrossScores, score_crosses
from recommender.genomics.doses import FULL
from recommender.simulation.genome import Genome


def mapped(genome: Genome, alleles: np.ndarray, values: Floats) -> CrossingLines:
    """Simulated inbred lines with their true map."""
    calls = alleles.astype(np.uint8) * FULL
    return CrossingLines(values, calls, chromosomes=genome.chromosomes, centimorgans=genome.centimorgans)


def related_lines(count: int, markers: int, traits: int, rng: np.random.Generator) -> CrossingLines:
    """Families of ten from a few founders, with GEBVs."""
    genome = Genome(markers, rng)
    founders = genome.varieties(4 + count // 30)
    families = [genome.cross(*rng.permutation(founders)[:2], 10) for _ in range(-(-count // 10))]
    alleles = np.vstack(families)[:count]
    return mapped(genome, alleles, alleles @ rng.normal(size=(markers, traits)))


def best_lines_scored(parents: int, seed: int) -> tuple[CrossModel, CrossScores]:
    """All pairs among the best quarter of a cohort."""
    lines = related_lines(max(4 * parents, 40), 210, 1, np.random.default_rng(seed))
    best = np.argsort(-lines.values[:, 0])[:parents]
    model = CrossModel(learn_inheritance(lines), best, Progeny.DH)
    return model, score_crosses(model, *all_pairs(best), CrossGoal(np.ones(1)))


def measured(model: CrossModel, scores: CrossScores, plans: Ints) -> tuple[Floats, Floats, Ints]:
    """Of (plans, crosses) pairs: each plan's merit, its group coancestry, and the most uses of a parent."""
    ends = np.eye(len(model.parents))
    uses = (ends[model.places(scores.female)] + ends[model.places(scores.male)])[plans].sum(axis=1)
    coancestry = np.sum(uses @ model.coancestries * uses, axis=1) / (2 * plans.shape[1]) ** 2
    return scores.merit[plans].mean(axis=1), coancestry, uses.max(axis=1)


def shortfalls(parents: int, crosses: int, cap: int, allowed_percent: int, seed: int) -> list[float]:
    """At each step, against every possible plan: the share lost of the best gain over the cohort."""
    model, scores = best_lines_scored(parents, seed)
    allowed = np.random.default_rng(seed).permutation(len(scores.female)) < allowed_percent / 100 * len(
        scores.female
    )
    every = np.array(list(combinations(np.flatnonzero(allowed), crosses)))
    merit, coancestry, uses = measured(model, scores, every)
    planner = Planner(model, scores.female, scores.male, scores.merit, crosses, cap, allowed)
    curve = planner.curve()
    bounds = np.linspace(curve[-1].coancestry, curve[0].coancestry, 5)[1:]
    found = [(plan, plan.coancestry) for plan in curve] + [(planner.within(bound), bound) for bound in bounds]
    base = model.inheritance.values.mean()
    best = [merit[(uses <= cap) & (coancestry <= bound + 1e-9)].max() for _, bound in found]
    return [(most - plan.merit) / (most - base) for most, (plan, _) in zip(best, found, strict=True)]


def greedy(
    model: CrossModel, scores: CrossScores, crosses: int, cap: int, penalty: float, cull: float
) -> Ints:
    """The best cross that is left each time, less a penalty on coancestry, and without close relatives."""
    first, second = model.places(scores.female), model.places(scores.male)
    own, merit = model.coancestries.diagonal(), scores.merit / scores.merit.std()
    merit[scores.coancestry > np.quantile(scores.coancestry, cull)] -= 1e6
    uses, chosen = np.zeros(len(own)), []
    for _ in range(crosses):
        cost = 2 * model.coancestries @ uses + own
        worth = merit - penalty * (cost[first] + cost[second] + 2 * scores.coancestry) / (4 * crosses)
        worth[chosen] = worth[(uses[first] >= cap) | (uses[second] >= cap)] = -np.inf
        chosen.append(worth.argmax())
        uses[[first[chosen[-1]], second[chosen[-1]]]] += 1
    return np.array(chosen)


def beaten(parents: int, crosses: int, cap: int, seed: int) -> list[bool]:
    """For each step, whether any of 45 greedy plans has both more merit and less coancestry."""
    model, scores = best_lines_scored(parents, seed)
    penalties = [0, *np.geomspace(1, 500, 14)]
    plans = [greedy(model, scores, crosses, cap, each, cull) for each in penalties for cull in (1, 0.7, 0.4)]
    merit, coancestry, _ = measured(model, scores, np.array(plans))
    curve = Planner(model, scores.female, scores.male, scores.merit, crosses, cap).curve()
    return [
        bool(np.any((merit > plan.merit + 1e-9) & (coancestry < plan.coancestry - 1e-9))) for plan in curve
    ]


def main() -> None:
    def exact(*case: int) -> list[object]:
        lost = np.concatenate([shortfalls(*case, seed) for seed in range(5)])
        return [*case, len(lost), int(np.sum(lost < 1e-6)), f"{lost.max():.2%}"]

    def against_greedy(*case: int) -> list[object]:
        lost = np.concatenate([beaten(*case, seed) for seed in range(3)])
        return [*case, len(lost), int(lost.sum())]

    sizes = ["Parents", "Crosses", "Most per parent"]
    small = [(8, 4, 1, 100), (8, 5, 2, 100), (10, 4, 4, 100), (7, 7, 3, 100), (14, 3, 2, 100)]
    small += [(12, 5, 1, 40), (14, 5, 2, 25), (20, 4, 4, 10)]
    print_table(
        [*sizes, "Pairs allowed, %", "Plans", "Exactly the best", "Largest shortfall"],
        (exact(*case) for case in small),
    )
    large = [(40, 10, 2), (60, 20, 20), (150, 30, 3), (250, 50, 1), (250, 100, 5)]
    print_table([*sizes, "Plans", "Beaten by a greedy plan"], (against_greedy(*case) for case in large))


if __name__ == "__main__":
    main()
