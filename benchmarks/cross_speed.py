"""Speed of predicting and planning crosses, beside PopVar and SimpleMating, and with 2,000 parents.

python -m benchmarks.cross_speed [--no-peers]
"""

import resource
import sys
import time

import numpy as np
from scipy.special import ndtr

from benchmarks.cross_accuracy import barley
from benchmarks.cross_plans import related_lines
from benchmarks.programmes import SHARED
from benchmarks.timing import cpu_seconds, print_table, r_seconds
from recommender.crossing.acceptance import even_draws
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import Progeny
from recommender.crossing.plans import Planner
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.crossing.scores import CrossGoal, score_crosses

_SETUP = """
rownames(doses) <- paste0("L", seq_len(nrow(doses)))
colnames(doses) <- markers <- paste0("M", seq_len(ncol(doses)))
pairs <- data.frame(parent1 = paste0("L", female + 1), parent2 = paste0("L", male + 1))
map <- data.frame(marker = markers, chrom = chromosomes, pos = centimorgans)
values <- data.frame(line = rownames(doses), a = doses %*% effects[, 1], b = doses %*% effects[, 2])
table <- data.frame(marker = markers, a = effects[, 1], b = effects[, 2])
related <- tcrossprod(doses - 1) / ncol(doses)
loadNamespace("PopVar"); loadNamespace("SimpleMating")
"""
_PEERS = {
    "PopVar `pop_predict2`": """PopVar::pop_predict2(doses - 1, values, table, map, pairs,
        self.gen = 0, DH = TRUE)""",
    "SimpleMating `getUsefA`": """for (trait in 1:2) SimpleMating::getUsefA(pairs, doses, effects[, trait],
        related, data.frame(chromosomes, centimorgans / 100, markers), display_progress = FALSE)""",
}


def beside_peers() -> None:
    """All pairs of the barley lines, for two traits whose marker effects are given."""
    _, lines, effects = barley(SHARED)
    parents = np.arange(len(lines.values))
    female, male = all_pairs(parents)
    # PopVar stops at a pair with the same calls.
    differ = (lines.calls[female] != lines.calls[male]).any(axis=1)
    female, male = female[differ], male[differ]

    def ours() -> None:
        model = CrossModel(learn_inheritance(lines, effects), parents, Progeny.DH)
        score_crosses(model, female, male, CrossGoal(np.ones(2)))

    arrays = {"doses": lines.calls / 120, "effects": effects.values, "female": female, "male": male}
    arrays |= {"chromosomes": lines.chromosomes, "centimorgans": lines.centimorgans}
    seconds = {"Breeder's Eye": cpu_seconds(ours, repeats=5)}
    seconds |= {name: r_seconds(code, setup=_SETUP, **arrays) for name, code in _PEERS.items()}
    rows = ([name, each, each / seconds["Breeder's Eye"]] for name, each in seconds.items())
    print_table([f"{len(female):,} crosses, 2 traits", "CPU, s", "Times as long"], rows)


def large(parents: int = 2000, markers: int = 2219, traits: int = 5) -> None:
    lines = related_lines(parents, markers, traits, np.random.default_rng(0))
    centre, spread = lines.values.mean(axis=0), lines.values.std(axis=0)
    goal = CrossGoal(
        1 / spread,
        lambda values: ndtr(np.tanh((values - centre) / spread).sum(axis=1) - 1),
        lower=np.where(np.arange(traits) < 2, centre - spread, -np.inf),
    )
    rows = []

    def timed(step, work):
        start = time.process_time()
        result = work()
        rows.append([step, time.process_time() - start])
        return result

    inheritance = timed("Marker effects and linkage", lambda: learn_inheritance(lines))
    model = timed(
        "Coancestry, and each parent's part", lambda: CrossModel(inheritance, np.arange(parents), Progeny.DH)
    )
    female, male = all_pairs(model.parents)
    scores = timed(
        f"All {len(female):,} pairs, with the share accepted",
        lambda: score_crosses(model, female, male, goal),
    )
    timed(
        "Eleven plans of 50 crosses",
        lambda: Planner(model, female, male, scores.merit, 50, 4, scores.possible),
    )
    print_table([f"{parents:,} parents, {traits} traits, {markers:,} markers", "CPU, s"], rows)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    even_draws(2, 1)  # SciPy's import is not timed.
    large()
    if "--no-peers" not in sys.argv:
        beside_peers()
