"""The paper's protocol on simulated wheat, beside what the paper found on its own, private data."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.programmes import case, cases
from benchmarks.timing import print_table
from recommender.evaluation.plans import PAPER_REPEATS, EvaluationPlan, Study
from recommender.models.bayes import fit_probit
from recommender.models.features import features, training_lines
from recommender.problem import PastCohort, Predictors
from workflows.core.jobs import Job
from workflows.evaluation.evaluate import evaluate_cases
from workflows.evaluation.results import CHANCE, Evaluation

PAPER_MODELS = ("bayes", "elastic-net", "neural", "forest")
CONTENDERS = [
    *((model, predictors) for predictors in ("markers", "traits") for model in PAPER_MODELS),
    ("combined", "all"),
]
# What the text of Michel et al. (2025) gives in figures; its charts show more.
PUBLISHED = {
    **{(model, "markers", "A"): "16.2–17.6%" for model in PAPER_MODELS},
    ("bayes", "traits", "A"): "22.2%",
    ("elastic-net", "traits", "A"): "21.3%",
    ("neural", "traits", "A"): "20.1%",
    ("bayes", "markers", "B"): "MCC 0.22",
    ("forest", "markers", "B"): "32.2%, MCC 0.23",
    ("elastic-net", "traits", "B"): "24.4%",
    (CHANCE, "all", "A"): "12.5%",
    (CHANCE, "all", "B"): "12.5%",
}
PUBLISHED_SHARES = {
    "2015": (0.33, 0.77),
    "2016": (0.32, 0.57),
    "2017": (0.24, 0.53),
    "2018": (0.22, 0.55),
    "2019": (0.34, 0.54),
    "pooled": (0.25, 0.45),
}


def evaluations(study: Study, repeats: int) -> Iterator[tuple[str, str, Evaluation]]:
    wheat = cases("simulated_wheat")
    for model, predictors in [*CONTENDERS, (CHANCE, "all")]:
        plan = EvaluationPlan((model,), (predictors,), (study,), full=True, repeats=repeats)
        yield model, predictors, Job(evaluate_cases(wheat, plan)).result()


def forward(repeats: int) -> Iterator[list[str]]:
    for model, predictors, found in evaluations(Study.FORWARD, repeats):
        row = [f"`{model}`, {predictors}"]
        for scheme in "AB":
            precision, mcc = (found.mean(measure, model, scheme=scheme) for measure in ("precision", "mcc"))
            row += [f"{precision:.1%}, MCC {mcc:.2f}", PUBLISHED.get((model, predictors, scheme), "")]
        yield row


def fine_tuning(repeats: int) -> Iterator[list[str]]:
    for model, predictors, found in evaluations(Study.FINE_TUNING, repeats):
        shares = [
            found.mean("found_by_round", model, round=5),
            found.mean("found_by_round", model, round=15),
            found.mean("reviewed_by_round", model, round=15),
            found.mean("reviewed_to_find_90", model),
        ]
        yield [f"`{model}`, {predictors}", *(f"{share:.0%}" for share in shares)]
    yield ["Paper, its models", "over 60%", "over 90%", "70%", "70%"]
    yield ["Paper, random", "under 50%", "", "", "86%"]


def explained_variance() -> Iterator[list[str]]:
    last = case("simulated_wheat", 2019)
    decided = (*last.problem.history, PastCohort(last.problem.candidates, last.answers))
    histories = [*((past,) for past in decided), decided]
    for (name, published), history in zip(PUBLISHED_SHARES.items(), histories, strict=True):
        problem, row = replace(last.problem, history=history), [name]
        lines, accepted, _ = training_lines(problem)
        for kind, theirs in zip(features(problem, Predictors.ALL), published, strict=True):
            fit = fit_probit(kind.matrix(lines), accepted)
            row += [f"{fit.published_share:.2f} ({fit.latent_share:.2f})", f"{theirs:.2f}"]
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forward", type=int, default=PAPER_REPEATS, metavar="REPEATS")
    parser.add_argument("--fine-tuning", type=int, default=PAPER_REPEATS, metavar="REPEATS")
    repeats = parser.parse_args()
    print_table(["Precision", "Scheme A", "Paper", "Scheme B", "Paper"], forward(repeats.forward))
    print_table(
        ["Model", "Found by round 5", "Found by round 15", "Reviewed by round 15", "Reviewed to find 90%"],
        fine_tuning(repeats.fine_tuning),
    )
    print_table(["ρ² (latent share)", "Traits", "Paper", "Markers", "Paper"], explained_variance())
