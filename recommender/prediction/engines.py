"""The engines by name. A new one is a function from trainings to estimates, and one entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from recommender.errors import UserError
from recommender.prediction import estimates, learners
from recommender.prediction.estimates import Estimate, Training
from recommender.prediction.total import MOST_LINES, RKHS_PARTS

EngineFit = Callable[[dict[str, Training]], dict[str, Estimate]]


@dataclass(frozen=True)
class Engine:
    title: str
    additive: bool
    """Its values are GEBVs. The others give total genetic values, and leave the GEBVs to GBLUP."""
    summary: str
    fit: EngineFit
    most_lines: int | None = None
    """With plots of one trait."""

    @property
    def suits(self) -> str:
        if self is ENGINES[DEFAULT]:
            return "both parents and advancement"
        return "choosing parents" if self.additive else "advancement"


def _each(fit: Callable[..., Estimate], *settings: object) -> EngineFit:
    return lambda trainings: {trait: fit(training, *settings) for trait, training in trainings.items()}


DEFAULT, MULTI_TRAIT = "default", "multi-trait"
ENGINES = {
    DEFAULT: Engine(
        "Default",
        False,
        "Weighs markers, their interactions, family and each line's own plots as the data say.",
        _each(lambda training: training.genetic_values),
    ),
    "gblup": Engine(
        "GBLUP", True, "Many markers of small effect.", _each(lambda training: training.breeding_values)
    ),
    MULTI_TRAIT: Engine(
        "Multi-trait GBLUP",
        True,
        "A trait that was seldom measured borrows from the others.",
        estimates.across_traits,
    ),
    "multi-env": Engine(
        "Multi-environment GBLUP",
        True,
        "A GEBV in each environment, borrowing most from those that resemble it.",
        _each(estimates.across_environments),
    ),
    "lasso": Engine("Lasso", True, "A few markers of large effect.", _each(estimates.learnt, learners.lasso)),
    "rkhs": Engine(
        "RKHS",
        False,
        "A Gaussian kernel: close relatives count most.",
        _each(estimates.total, RKHS_PARTS),
        MOST_LINES,
    ),
    "forest": Engine(
        "Random forest", False, "Many deep trees, averaged.", _each(estimates.learnt, learners.forest)
    ),
    "lightgbm": Engine(
        "LightGBM", False, "Small trees, each mending the last.", _each(estimates.learnt, learners.boosting)
    ),
    "neural": Engine(
        "Neural network", False, "Five small networks, averaged.", _each(estimates.learnt, learners.network)
    ),
}


def find_engine(name: str, lines: int = 0) -> Engine:
    """The engine, if it can learn from that many lines with plots."""
    if name not in ENGINES:
        raise UserError(f"There is no engine called {name}. Choose from: {', '.join(ENGINES)}.")
    engine = ENGINES[name]
    if engine.most_lines and lines > engine.most_lines:
        raise UserError(
            f"{engine.title} takes plots of up to {engine.most_lines:,} lines, and there are {lines:,}. "
            "Use the default engine, which takes any number, or fewer years."
        )
    return engine
