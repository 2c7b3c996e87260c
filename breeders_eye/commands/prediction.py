"""The `predict` and `validate` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from breeders_eye.options import DatabaseOption, ProgrammeOption, given, open_workspace
from breeders_eye.output import print_table, say
from breeders_eye.progress import run_with_progress
from recommender.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

_ENGINES = "default, gblup, multi-trait, multi-env, lasso, rkhs, forest, lightgbm or neural."
_SCHEMES = (
    "cv1 (default), cv2, cv0, cv00, random, family, location, year, forward, within-family, across-families "
    "or study."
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
    bool, typer.Option("--keep-units", help="Leave a trial that seems to be in another unit as it is.")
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
        Literal["latest", "untested", "all"],
        typer.Option(help="A new cohort's lines: the last year's, those with markers only, or all."),
    ] = "latest",
    purpose: Annotated[
        Literal["parents", "advancement", "both"], typer.Option(help="Write GEBVs, genetic values, or both.")
    ] = "parents",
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
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Predict breeding values from plots, for every line with plots or markers."""
    from recommender.prediction.field import PlotFilters
    from recommender.prediction.predicting import PredictionSettings
    from workflows.prediction.destinations import CohortChoice
    from workflows.prediction.predicting import prediction_work, read_covariates
    from workflows.prediction.writing import not_in_use, write_outcome

    workspace = open_workspace(database, programme)
    filters = PlotFilters(spatial, keep_outliers, keep_units)
    settings = PredictionSettings(engine, filters, target or (), read_covariates(sites) if sites else None)
    if use and not into:
        raise UserError("--use needs a cohort. Name one with --into.")
    work = prediction_work(
        workspace, trait or (), settings, year or (), CohortChoice(into, members) if into else None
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
        list[str] | None, typer.Option(help=f"{_ENGINES} Repeatable; by default the first two.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(help="By default 5, or one for each family, location or year left out.")
    ] = None,
    year: YearsOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Another number deals other folds.")] = 0,
    spatial: SpatialOption = True,
    keep_outliers: OutliersOption = False,
    keep_units: UnitsOption = False,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Score engines on plots that they never saw."""
    from recommender.prediction.field import PlotFilters
    from recommender.prediction.validation import Validation
    from workflows.prediction.predicting import validation_work

    filters = PlotFilters(spatial, keep_outliers, keep_units)
    settings = Validation(folds=folds, filters=filters, seed=seed, **given(schemes=scheme, engines=engine))
    work = validation_work(open_workspace(database, programme), trait or (), settings, year or ())
    _print(run_with_progress(work, "Validating"), 4)


def _print(table: "pd.DataFrame", decimals: int) -> None:
    print_table(list(table.columns), table.round(decimals).itertuples(index=False))
