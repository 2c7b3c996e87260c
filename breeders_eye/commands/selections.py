"""Making a selection from the command line."""

from typing import TYPE_CHECKING, Annotated

import typer

from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    ModelOption,
    PredictorsOption,
    ProgrammeOption,
    SelectionOption,
    given,
    open_workspace,
)
from breeders_eye.output import say

if TYPE_CHECKING:
    from collections.abc import Callable


def start(
    cohort: CohortArgument,
    target: Annotated[
        int | None, typer.Option(help="How many lines to accept. By default your usual share.")
    ] = None,
    name: Annotated[str, typer.Option(help="What to call the selection.")] = "",
    model: ModelOption = None,
    predictors: PredictorsOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Start a selection on a cohort."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.selections import log, lookup

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    settings = lookup.usual_settings(
        workspace, info, **given(target=target, model=model, predictors=predictors)
    )
    selection = log.start(workspace, info, settings, name)
    say(f"Started {selection.name} on cohort {info.name}, with a target of {settings.target}.")


def decide(
    cohort: CohortArgument,
    line: Annotated[str, typer.Argument(help="The line's name.")],
    verdict: Annotated[str, typer.Argument(metavar="accept|reject|hold")],
    destination: Annotated[
        str | None,
        typer.Option(
            metavar="advance|retest|parent", help="Where an accepted line goes. By default, advance."
        ),
    ] = None,
    reason: Annotated[
        str | None,
        typer.Option(help='A rejection trains the model only if this is about merit, unlike "No seed".'),
    ] = None,
    merit: Annotated[
        bool | None, typer.Option(help="Whether the reason is about merit. By default, what its words say.")
    ] = None,
    note: str | None = None,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Record a decision, starting a selection if none is open."""
    from storage.queries.selections import Decision, Verdict
    from workflows.catalogue.cohorts import find_cohort, find_entry, load_cohort
    from workflows.selections import log, lookup

    workspace = open_workspace(database, programme, breeder)
    data = load_cohort(workspace, find_cohort(workspace, cohort).id)
    mark = Decision(
        find_entry(data, line), verdict.lower(), reason, note, destination=destination, merit=merit
    )
    marks = log.checked(data, [mark])
    chosen = lookup.named_or_open(workspace, data.info, selection) or log.start(
        workspace, data.info, lookup.usual_settings(workspace, data.info)
    )
    log.mark(workspace, chosen, marks)
    state = log.load(workspace, chosen.id)
    say(f"Saved in {chosen.name}: {state.counts[Verdict.ACCEPT]} of {state.settings.target} accepted.")
    standing = state.of(mark.entry_id)
    if standing.verdict == Verdict.REJECT and not standing.merit and merit is None:
        say(f'The model learns nothing from "{standing.reason}". If that is about merit, add --merit.')


def _step(action: str, summary: str, done: str) -> "Callable[..., None]":
    """A command that calls `action` of the selection's log, and needs nothing but the selection."""

    def command(
        cohort: CohortArgument,
        selection: SelectionOption = None,
        breeder: BreederOption = None,
        database: DatabaseOption = None,
        programme: ProgrammeOption = None,
    ) -> None:
        from workflows.catalogue.cohorts import find_cohort
        from workflows.selections import log, lookup

        workspace = open_workspace(database, programme, breeder)
        chosen = lookup.existing(workspace, find_cohort(workspace, cohort), selection)
        getattr(log, action)(workspace, chosen)
        say(f"{chosen.name}: {done}")

    command.__doc__ = summary
    return command


undo = _step("undo", "Take back your last step.", "your last step is undone.")
retrain = _step("retrain", "End the round now, so that the model refits.", "a new round has begun.")
finish = _step("finish", "Finish a selection, making it history for later cohorts.", "finished.")
reopen = _step("reopen", "Open a finished selection again.", "open again.")
