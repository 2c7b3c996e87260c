"""Validating engines on a programme's plots, and saying what could not be scored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import pandas as pd

from recommender.prediction.means import FEWEST_LINES
from recommender.prediction.schemes import SCHEMES
from recommender.prediction.validation import Validation, folds, score, with_defaults
from storage.formats.plots.headers import short_name
from workflows.catalogue.markers import genotyped_lines
from workflows.core.jobs import Work
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.prediction.loading import PredictionInputs, load_inputs
from workflows.prediction.records import PlotData, RecordChoice

_PARTS_OF_STUDY = [
    f"{lines}, {environments}"
    for lines, environments in product(("within-family", "across-families", "family"), ("seen", "unseen"))
]


@dataclass(frozen=True, eq=False)
class Validated:
    scores: pd.DataFrame
    """A row for each trait, scheme and engine."""
    sources: list[str]
    warnings: list[str]


def usual_schemes(workspace: Workspace, held: PlotData) -> list[str]:
    """Of next year, new lines and a new site, those that the data allow."""
    layout = held.measured
    allowed = {
        "forward": len(held.years) > 1,
        "cv1": layout["line_id"].drop_duplicates().isin(genotyped_lines(workspace)).sum() >= FEWEST_LINES,
        "location": layout["location"].nunique() > 1,
    }
    return [scheme for scheme, possible in allowed.items() if possible]


def validation_work(
    workspace: Workspace,
    traits: Sequence[str],
    settings: Validation,
    years: Collection[int] = (),
    records: RecordChoice = RecordChoice(),  # noqa: B008 (it is frozen)
) -> Work[Validated]:
    """A task for each fold."""
    inputs = load_inputs(
        workspace, traits, settings.engines, years, records=records, filters=settings.filters
    )
    return Work(list(folds(inputs.plots, inputs.population, settings)), partial(_conclude, inputs, settings))


def _conclude(inputs: PredictionInputs, asked: Validation, results: list[pd.DataFrame]) -> Validated:
    settings, scores = (
        with_defaults(asked, inputs.plots, inputs.population),
        score(results, [t for t, way in inputs.directions.items() if way < 0]),
    )
    warnings = inputs.warnings.copy()
    if not asked.schemes and (scheme := settings.schemes[0]) != "cv1":
        warnings.append(
            f"Without markers new lines cannot be predicted. The test is: {SCHEMES[scheme].question}."
        )
    cells = pd.concat([each for each in results if len(each)])
    tests = [name for each in settings.schemes for name in (_PARTS_OF_STUDY if each == "study" else [each])]
    for trait, test in product(inputs.plots.values.columns, dict.fromkeys(tests)):
        own, name = cells[(cells["trait"] == trait) & (cells["scheme"] == test)], short_name(trait)
        scored = own[own["predicted"].notna()]
        if scored.empty:
            warnings.append(
                f"{name} is not scored under {test}: it has no hidden values of a line that can be "
                "predicted, or too few others to learn from."
            )
            continue
        if passed := len(set(own["line"]) - set(scored["line"])):
            under = f" under {test}" * (len(tests) > 1)
            warnings.append(
                f"{name}{under} is scored without {counted(passed, 'hidden line')} with neither "
                "markers nor other plots to learn from."
            )
        for engine in dict.fromkeys(settings.engines):
            if engine not in set(scored["engine"]):
                warnings.append(f"{name} is not scored under {test} by {engine}, which lacks a second trait.")
    return Validated(scores, inputs.sources, warnings)
