"""The `predict` and `validate` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from breeders_eye.options import DatabaseOption, ProgrammeOption, open_workspace
from breeders_eye.output import print_table, say
from breeders_eye.progress import run_with_progress
from recommender.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

_ENGINES = "default, gblup, multi-trait, multi-env, lasso, rkhs, forest, lightgbm or neural."
_SCHEMES = (
    "cv1 (the default with markers), cv2 (without), cv0, cv00, random, family, location, year, forward, "
    "within-family, across-families or study."
)
TraitsOption = Annotated[
    list[str] | None, typer.Option("--trait", metavar="NAME", help="Repeat it for more.")
]
YearsOption = Annotated[
    list[int] | None, typer.Option("--year", help="Use only this year's plots. Repeat it for more.")
]
SpatialOption = Annotated[bool, typer.Option(help="Correct for the plots' rows and columns.")]
OutliersOption = Annotated[bool, typer.Option("--keep-outliers", help="Use outlying plots too.")]
UnitsOption = Annotated[
    bool, typer.Option("--keep-units", help="Use a trial that seems to be in another unit, as it is.")
]
UploadedOption = Annotated[
    bool, typer.Option("--entry-means", help="Learn from the cohorts' uploaded values, and not from plots.")
]
WeightsOption = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="The entry means' weights, or their standard errors if named so."),
]


def predict(
    trait: TraitsOption = None,
    engine: Annotated[str, typer.Option(help=_ENGINES)] = "default",
    year: YearsOption = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="SITE", help="An environment or location to aim at. Repeatable."),
    ] = None,
    sites: Annotated[
        Path | None, typer.Option(help="A table of covariates by environment or location.")
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="COHORT", help="Write the values into this cohort, new or not.")
    ] = None,
    members: Annotated[
        Literal["latest", "first-year", "untested", "all"],
        typer.Option(
            help="A new cohort's lines: the last year's, its new ones, those with markers only, or all."
        ),
    ] = "latest",
    trial: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A new cohort takes this trial's lines. Repeatable."),
    ] = None,
    stage: Annotated[
        str | None, typer.Option(help="A new cohort takes the lines of the latest trials at this stage.")
    ] = None,
    purpose: Annotated[
        Literal["parents", "advancement", "both"],
        typer.Option(help="Write GEBVs, genetic values, or both, with the genetic values on show."),
    ] = "both",
    use: Annotated[
        bool,
        typer.Option("--use", help="Show and rank by these values where the cohort has the trait already."),
    ] = False,
    show: Annotated[
        Literal["values", "trials", "outliers", "plots", "correlations"],
        typer.Option(help="The table to print."),
    ] = "values",
    spatial: SpatialOption = True,
    keep_outliers: OutliersOption = False,
    keep_units: UnitsOption = False,
    entry_means: UploadedOption = False,
    weights: WeightsOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Predict genetic values and GEBVs from plots or entry means, for every line with plots or markers."""
    from recommender.prediction.field import PlotFilters
    from recommender.prediction.predicting import PredictionSettings
    from workflows.prediction.destinations import CohortChoice
    from workflows.prediction.predicting import prediction_work, read_covariates
    from workflows.prediction.records import RecordChoice
    from workflows.prediction.writing import not_in_use, write_outcome

    workspace = open_workspace(database, programme)
    filters = PlotFilters(spatial, keep_outliers, keep_units)
    settings = PredictionSettings(engine, filters, target or (), read_covariates(sites) if sites else None)
    for option, wanted in (("--use", use), ("--trial", trial), ("--stage", stage)):
        if wanted and not into:
            raise UserError(f"{option} needs a cohort. Name one with --into.")
    cohort = CohortChoice(into, members, trials=trial or (), stage=stage) if into else None
    work = prediction_work(
        workspace, trait or (), settings, year or (), cohort, RecordChoice(entry_means, weights)
    )
    outcome = run_with_progress(work, "Predicting")
    for sentence in (*outcome.inputs.sources, *outcome.method, *outcome.warnings):
        say(sentence)
    table = outcome.table(show)
    if outcome.scope:
        written = write_outcome(workspace, outcome, outcome.scope, purpose, use=use)
        say(written.sentence)
        if why := not_in_use(workspace, written)[1]:
            say(f"{why} To switch, add --use, or see: breeders-eye bases --help")
    _print(table, 6)


def validate(
    trait: TraitsOption = None,
    scheme: Annotated[list[str] | None, typer.Option(help=f"{_SCHEMES} Repeatable.")] = None,
    engine: Annotated[
        list[str] | None,
        typer.Option(help=f"{_ENGINES} Repeatable; by default the first two, or without markers the first."),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(help="By default 5, or one for each family, location or year left out.")
    ] = None,
    year: YearsOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Another number deals other folds.")] = 0,
    spatial: SpatialOption = True,
    keep_outliers: OutliersOption = False,
    keep_units: UnitsOption = False,
    entry_means: UploadedOption = False,
    weights: WeightsOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Score engines on plots that they never saw."""
    from recommender.prediction.field import PlotFilters
    from recommender.prediction.validation import Validation
    from workflows.prediction.records import RecordChoice
    from workflows.prediction.validating import validation_work

    filters = PlotFilters(spatial, keep_outliers, keep_units)
    settings, records = (
        Validation(scheme or (), engine or (), folds, filters, seed),
        RecordChoice(entry_means, weights),
    )
    work = validation_work(open_workspace(database, programme), trait or (), settings, year or (), records)
    found = run_with_progress(work, "Validating")
    for sentence in (*found.sources, *found.warnings):
        say(sentence)
    _print(found.scores, 4)


def _print(table: "pd.DataFrame", decimals: int) -> None:
    print_table(list(table.columns), table.round(decimals).itertuples(index=False))
