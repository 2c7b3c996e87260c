"""The `trials`, `means` and `gain` commands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from breeders_eye.options import DatabaseOption, Many, ProgrammeOption, open_workspace, pairs, repeatable
from breeders_eye.output import print_table, say
from breeders_eye.progress import run_with_progress
from recommender.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from workflows.core.workspace import Workspace
    from workflows.trials.choosing import TrialChoice
    from workflows.trials.results import TrialResults

TraitOption = Annotated[Many, repeatable("--trait", "NAME", "The trait to analyse.")]
TrialOption = Annotated[Many, repeatable("--trial", "NAME", "Use only this trial.")]
YearOption = Annotated[list[int] | None, repeatable("--year", "YEAR", "Use only this year's trials.")]
SurfaceOption = Annotated[bool, typer.Option(help="Correct for the plots' rows and columns.")]
PlotIds = list[int] | None

_TRIALS = ["env", "year", "n_lines", "n_plots", "mean", "cv", "heritability", "lsd", "used"]
_MORE_OF_TRIALS = ["trait", "location", "differences_shown", "check_mean", "suspects", "corrected_for"]
_PLOTS = [
    "id",
    "env",
    "line",
    "name",
    "rep",
    "block",
    "plot",
    "row",
    "col",
    "trait",
    "value",
    "fitted",
    "ground",
]
_MEANS = ["line", "trait", "blue", "blue_se", "blup", "reliability", "percent_of_checks"]
_COUNTS = ["n_plots", "n_envs", "n_years", "n_sites", "is_check", "rank"]


def trials(
    trait: TraitOption = None,
    trial: TrialOption = None,
    year: YearOption = None,
    spatial: SurfaceOption = True,
    show: Annotated[
        Literal["trials", "suspects", "plots", "correlations"], typer.Option(help="The table to print.")
    ] = "trials",
    leave_out: Annotated[
        Many, repeatable("--leave-out", "TRIAL", "Stop using a trial for the trait.")
    ] = None,
    take_back: Annotated[Many, repeatable("--take-back", "TRIAL", "Use it again.")] = None,
    leave_out_plot: Annotated[
        PlotIds,
        repeatable("--leave-out-plot", "ID", "Stop using a plot's value. --show plots gives the ids."),
    ] = None,
    keep_plot: Annotated[
        PlotIds, repeatable("--keep-plot", "ID", "Use it again, or settle a suspect one.")
    ] = None,
    unit: Annotated[
        Many,
        repeatable(
            "--unit", "TRIAL=FACTOR", "Multiply a trial's values: 1 says they are right, none withdraws it."
        ),
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Show each trial's quality and suspect plots, and choose which are used."""
    from workflows.catalogue.trials import trial_data
    from workflows.trials.choosing import find_trial
    from workflows.trials.screening import TrialChanges, change_trials, predictions_left_behind

    workspace = open_workspace(database, programme)
    choices = _choices(workspace, trait, trial, year, spatial)
    if leave_out or take_back or leave_out_plot or keep_plot or unit:
        if len(choices) > 1:
            raise UserError("Trials and plots are changed for one trait at a time. Give --trait once.")
        label, held = choices[0].trait, trial_data(workspace)
        changes = TrialChanges(
            leave_out=[find_trial(held, label, name) for name in leave_out or ()],
            take_back=[find_trial(held, label, name) for name in take_back or ()],
            leave_out_plots=leave_out_plot or (),
            keep_plots=keep_plot or (),
            units={
                find_trial(held, label, name): _factor(text) for name, text in pairs("--unit", unit).items()
            },
        )
        change_trials(workspace, label, changes)
        if behind := predictions_left_behind(workspace, label, changes):
            say(behind)
    _print([_trial_rows(_analyse(workspace, choice), show) for choice in choices])


def means(
    trait: TraitOption = None,
    trial: TrialOption = None,
    year: YearOption = None,
    spatial: SurfaceOption = True,
    pool_errors: Annotated[
        bool, typer.Option("--pool-errors", help="Give all trials one error variance and one block variance.")
    ] = False,
    show: Annotated[
        Literal["means", "by-trial", "stability", "variances"], typer.Option(help="The table to print.")
    ] = "means",
    head_to_head: Annotated[
        str | None,
        typer.Option(metavar="LINE", help="Compare this line with each other one, in shared trials."),
    ] = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Give each line's mean over the trials, in the trait's unit."""
    if head_to_head and show != "means":
        raise UserError("--head-to-head prints a table of its own. Leave out --show.")
    workspace, tables = open_workspace(database, programme), []
    for choice in _choices(workspace, trait, trial, year, spatial, pool_errors):
        results = _analyse(workspace, choice)
        if results.series is None:
            raise UserError(
                f"No trial of {choice.trait} is used. Take one back with trials --take-back TRIAL."
            )
        for note in results.accuracy_notes:
            say(f"{choice.trait}: {note}")
        tables.append(_line_rows(results, show, head_to_head))
    _print(tables)


def gain(
    trait: TraitOption = None,
    trial: TrialOption = None,
    year: YearOption = None,
    spatial: SurfaceOption = True,
    show: Annotated[Literal["gain", "years"], typer.Option(help="The table to print.")] = "gain",
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Estimate the genetic gain a year, by two methods."""
    import pandas as pd

    from workflows.core.wording import in_figures
    from workflows.trials.gain import genetic_gain

    workspace, tables = open_workspace(database, programme), []
    for choice in _choices(workspace, trait, trial, year, spatial):
        found = genetic_gain(_analyse(workspace, choice))
        for note in found.notes:
            say(note)
        say(f"Percentages are of the trials' mean {choice.trait}, {in_figures(found.base)}.")
        for each in found.estimates:
            figures = {
                "gain_per_year": each.per_year,
                "se": each.se,
                "percent_per_year": each.percent_per_year,
            }
            rows = pd.DataFrame([figures | {"low": each.low, "high": each.high}])
            rows = each.by_year.reset_index() if show == "years" else rows
            tables.append(rows.assign(trait=choice.trait, method=each.method)[["trait", "method", *rows]])
    _print(tables)


def _choices(
    workspace: "Workspace",
    traits: Many,
    names: Many,
    years: list[int] | None,
    spatial: bool,
    pool: bool = False,
) -> "list[TrialChoice]":
    from workflows.trials.choosing import choose

    chosen = (
        choose(workspace, trait, names or (), years or (), spatial=spatial, pool_errors=pool)
        for trait in traits or [""]
    )
    return list(dict.fromkeys(chosen))


def _factor(text: str) -> float | None:
    try:
        return None if text.lower() == "none" else float(text)
    except ValueError:
        raise UserError(f"--unit takes a factor such as 67.25, or none, after the =, not {text}.") from None


def _analyse(workspace: "Workspace", choice: "TrialChoice") -> "TrialResults":
    from workflows.trials.analysis import results_work, stored_results

    results = stored_results(workspace, choice) or run_with_progress(
        results_work(workspace, choice), "Analysing"
    )
    command = f'trials --trait "{choice.trait}"'
    for question in results.questions:
        likely = "; ".join(f"{factor:.4g} for {name}" for factor, name in question.conversions.items())
        answer = f'{command} --unit "{question.trial}=FACTOR"'
        factors = f"{likely}{'; ' * bool(likely)}1 if the values are right"
        say(f"Warning: {question.text} Nothing is rescaled until you answer with {answer}: {factors}.")
    for note in results.data_notes:
        say(f"{choice.trait}: {note}")
    if results.trials["suspects"][results.trials["used"]].any():
        say(f"See the suspect plots with {command} --show suspects.")
    return results


def _trial_rows(results: "TrialResults", show: str) -> "pd.DataFrame":
    from storage.formats.words import some
    from workflows.trials.results import PlotStatus

    trait, table = results.choice.trait, results.trials
    if show == "trials":
        if flat := table["env"][table["differences_shown"].eq(False).fillna(False)].tolist():
            say(f"No genetic differences are shown in {trait} in {some(flat, 12)}.")
        return table.assign(trait=trait)[_TRIALS + _MORE_OF_TRIALS]
    if show == "correlations":
        named = results.correlations().set_axis(table["env"].tolist(), axis=1).set_axis(table["env"])
        rows = named.melt(var_name="other", value_name="correlation", ignore_index=False).reset_index()
        return rows[rows["env"] != rows["other"]].dropna().assign(trait=trait)
    plots = results.plots.rename_axis("id").reset_index().assign(trait=trait)
    if show == "suspects":
        plots = plots[~plots["status"].isin([PlotStatus.SOUND, PlotStatus.UNIT_IN_QUESTION])]
    return plots[[*_PLOTS, "status"]]


def _line_rows(results: "TrialResults", show: str, head_to_head: str | None) -> "pd.DataFrame":
    import pandas as pd

    trait = results.choice.trait
    if head_to_head:
        return results.head_to_head(head_to_head).rename_axis("other").reset_index().assign(trait=trait)
    if show == "stability":
        return results.stability().reset_index().assign(trait=trait)
    if show == "by-trial":
        cells = results.cells[results.cells["used"]].assign(trait=trait)
        return cells[["line", "env", "year", "trait", "mean", "se", "n_plots", "check_mean"]]
    if show == "variances":
        return pd.DataFrame(list(results.variances.items()), columns=["source", "variance"]).assign(
            trait=trait
        )
    return results.lines.reset_index().assign(trait=trait)[_MEANS + _COUNTS]


def _print(tables: "Sequence[pd.DataFrame]") -> None:
    """Flags as 1 and 0, and numbers to seven significant digits."""
    import pandas as pd

    def cell(value: object) -> object:
        if value is pd.NA or value != value:
            return None
        return f"{value:.7g}" if isinstance(value, bool | float) else value

    table = pd.concat(tables).astype(object)
    print_table(list(table.columns), (list(map(cell, row)) for row in table.itertuples(index=False)))
