"""Predicted spread and share accepted beside progeny raised by simulated meioses.

python -m benchmarks.cross_meioses
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from benchmarks.timing import print_table
from recommender.arrays import Bools, Floats
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import CrossingLines, Progeny
from recommender.crossing.progeny import CrossModel
from recommender.crossing.scores import CrossGoal, score_crosses
from recommender.genomics.doses import from_doses


@dataclass
class Meioses:
    """Plants are (..., ploidy, markers) alleles. Chromosomes are 100 cM long, and pair at random."""

    chromosomes: int
    markers_each: int
    rng: np.random.Generator

    def gametes(self, plants: Bools) -> Bools:
        """One of each plant."""
        count, ploidy, _ = plants.shape
        strands = plants.reshape(count, ploidy, self.chromosomes, self.markers_each)
        if ploidy > 2:
            pairing = self.rng.random((count, ploidy, self.chromosomes, 1)).argsort(axis=1)
            strands = np.take_along_axis(strands, pairing, axis=1)
        chance = np.r_[0.5, np.full(self.markers_each - 1, (1 - np.exp(-2 / self.markers_each)) / 2)]
        crossovers = self.rng.random(strands[:, ::2].shape, dtype=np.float32) < chance
        first = np.logical_xor.accumulate(crossovers, axis=-1)
        return np.where(first, strands[:, ::2], strands[:, 1::2]).reshape(count, ploidy // 2, -1)

    def mated(self, females: Bools, males: Bools) -> Bools:
        return np.concatenate([self.gametes(females), self.gametes(males)], axis=1)

    def raised(self, female: Bools, male: Bools, progeny: Progeny, count: int) -> Bools:
        plants = self.mated(*(np.broadcast_to(each, (count, *each.shape)) for each in (female, male)))
        for _ in range(9 if progeny == Progeny.RIL else 0):
            plants = self.mated(plants, plants)
        return plants if progeny == Progeny.F1 else self.gametes(plants).repeat(2, axis=1)

    def population(self, count: int, ploidy: int, inbred: bool) -> Bools:
        """Three generations of random mating from eight founding sets of chromosomes."""
        founding = self.rng.random((8, self.chromosomes * self.markers_each)) < 0.5
        plants = founding[self.rng.integers(8, size=(count, ploidy))]
        for _ in range(3):
            plants = self.mated(self.rng.permutation(plants), self.rng.permutation(plants))
        return self.gametes(plants).repeat(2, axis=1) if inbred else plants


def taste(values: Floats) -> Floats:
    """A breeder who wants more of the first trait, and the second within a window."""
    return ndtr(1.5 * values[:, 0] + 1.2 * np.tanh(2 * (1 - np.abs(values[:, 1]))) - 1)


def compare(progeny: Progeny, ploidy: int, inbred: bool, crosses: int, count: int) -> tuple[Floats, Floats]:
    """Predicted and simulated, each (crosses, 4): the three traits' sd, and the share accepted."""
    meioses = Meioses(8, 20, np.random.default_rng(1))
    plants = meioses.population(300, ploidy, inbred)
    doses = plants.sum(axis=1)
    # Effects of this form are what a genomic prediction gives: they follow the linkage in the population.
    effects = (doses - doses.mean(axis=0)).T @ meioses.rng.normal(size=(300, 3)) @ np.triu(np.ones((3, 3)))
    effects /= (doses @ effects).std(axis=0)
    centre = doses.mean(axis=0) @ effects
    lines = CrossingLines(
        doses @ effects - centre,
        from_doses(doses.astype(float), ploidy),
        ploidy=ploidy,
        chromosomes=np.arange(8).repeat(20),
        centimorgans=np.tile(np.arange(20) * 5.0, 8),
    )
    female, male = np.arange(2 * crosses).reshape(2, -1)
    goal = CrossGoal(np.ones(3), taste, upper=np.array([np.inf, np.inf, 0.8]))
    scores = score_crosses(
        CrossModel(learn_inheritance(lines), np.r_[female, male], progeny), female, male, goal
    )
    simulated = []
    for one, other in zip(female, male, strict=True):
        values = meioses.raised(plants[one], plants[other], progeny, count).sum(axis=1) @ effects - centre
        simulated.append([*values.std(axis=0), np.mean(taste(values) * (values[:, 2] <= 0.8))])
    return np.column_stack([scores.sd, scores.share_accepted]), np.array(simulated)


CASES = {
    "Doubled haploids of inbred parents": (Progeny.DH, 2, True),
    "Inbred lines of inbred parents": (Progeny.RIL, 2, True),
    "Doubled haploids of heterozygous parents": (Progeny.DH, 2, False),
    "Inbred lines of heterozygous parents": (Progeny.RIL, 2, False),
    "F1 clones, diploid": (Progeny.F1, 2, False),
    "F1 clones, tetraploid": (Progeny.F1, 4, False),
    "F1 clones, hexaploid": (Progeny.F1, 6, False),
}


def main() -> None:
    def row(name: str) -> list[object]:
        predicted, simulated = compare(*CASES[name], crosses=40, count=5000)
        ratio, error = predicted[:, :3] / simulated[:, :3], np.abs(predicted - simulated)[:, 3]
        return [
            name,
            ratio.mean(),
            f"{np.abs(ratio - 1).mean():.1%}",
            f"{error.mean():.3f}",
            f"{error.max():.3f}",
        ]

    header = ["Progeny", "Sd, predicted over simulated", "Mean error of the sd", "Mean error of the share"]
    print_table([*header, "Largest error of the share"], map(row, CASES))


if __name__ == "__main__":
    main()
