"""What an evaluation covers, and the form of its results."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from recommender.errors import UserError
from recommender.models.registry import DEFAULT_MODEL, check_model
from recommender.problem import Predictors

PAPER_REPEATS = 50
MOST_REPEATS = 1000


class Study(StrEnum):
    FORWARD = "forward"
    TRAINING_SIZE = "training-size"
    FINE_TUNING = "fine-tuning"


@dataclass(frozen=True)
class EvaluationPlan:
    models: tuple[str, ...] = (DEFAULT_MODEL,)
    predictors: tuple[str, ...] = (Predictors.ALL,)
    studies: tuple[str, ...] = tuple(Study)
    full: bool = False
    """The paper's protocol. Otherwise fewer and larger samples, and a replay of the cohorts as they were."""
    repeats: int | None = None
    """Samples from each cohort: by default the paper's 50, or else a few."""
    seed: int = 0

    def __post_init__(self) -> None:
        for model in self.models:
            check_model(model)
        for name, known in (("predictors", Predictors), ("studies", Study)):
            if unknown := [each for each in getattr(self, name) if each not in list(known)]:
                raise UserError(f"The {name} must be among {', '.join(known)}, not {unknown[0]}.")
        if not (self.models and self.predictors and self.studies):
            raise UserError("Choose at least one model, one kind of predictors and one study.")
        if self.repeats is not None and not 1 <= self.repeats <= MOST_REPEATS:
            raise UserError(f"The number of repeats must be between 1 and {MOST_REPEATS:,}.")
        if self.seed < 0:
            raise UserError("The seed must be 0 or more.")

    def samples(self, study: Study, lines: int) -> int:
        """From a cohort of that size. Small samples are noisy and cheap, so a quick run takes more."""
        if self.full:
            return self.repeats or PAPER_REPEATS
        few = min(max(600 // lines, 2), 5)
        # A curve over sizes costs five fits a sample, where forward prediction costs one.
        return (
            1 if study == Study.FINE_TUNING else self.repeats or (few if study == Study.FORWARD else few // 2)
        )


class Score(NamedTuple):
    """One number from one sample."""

    study: Study
    measure: str
    value: float
    scheme: str | None = None
    """A learns from earlier cohorts alone, B from part of the cohort itself too."""
    size: int | None = None
    """The training size that the paper would have here."""
    training_lines: int | None = None
    """The real one, which is smaller where the cohorts are."""
    round: int | None = None
    percent_reviewed: int | None = None
