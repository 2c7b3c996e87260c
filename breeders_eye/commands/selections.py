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
from breeders_eye.output import print_table, say
from recommender.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Callable


def start(
    cohort: CohortArgument,
    target: Annotated[
        int | None, typer.Option(help="How many lines to accept. By default your usual share.")
    ] = None,
    name: Annotated[str, typer.Option(help="What to call the selection.")] = "",
    weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TRAIT=NUMBER", help="Your own, per standard deviation, to start from; repeatable."
        ),
    ] = None,
    model: ModelOption = None,
    predictors: PredictorsOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Start a selection on a cohort."""
    from workflows.catalogue.cohorts import find_cohort
    from workflows.selections import adjusting, log, lookup

    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    weights = adjusting.typed_weights(workspace, info, weight or ())
    settings = lookup.usual_settings(
        workspace, info, weights=weights, **given(target=target, model=model, predictors=predictors)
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
    trait: Annotated[
        str | None, typer.Option(help="The trait at fault in a rejection, which then counts for that trait.")
    ] = None,
    note: str | None = None,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Record a decision. Your first on a cohort starts a selection."""
    from storage.queries.selections import Decision, Destination, Verdict
    from workflows.catalogue.cohorts import find_cohort, find_entry, load_cohort
    from workflows.selections import deciding, faults, lists, verdicts

    workspace = open_workspace(database, programme, breeder)
    data = load_cohort(workspace, find_cohort(workspace, cohort).id)
    mark = Decision(
        find_entry(data, line), verdict.lower(), reason, note, destination=destination, merit=merit
    )
    if trait is not None:
        mark = faults.blaming(workspace, data, mark, trait)
    state = deciding.decide(workspace, data, mark, selection)
    say(f"Saved in {state.selection.name}: {verdicts.progress(data, state)}.")
    standing = state.of(mark.entry_id)
    if standing.verdict == Verdict.REJECT and not standing.merit and merit is None:
        say(f'The model learns nothing from "{standing.reason}". If that is about merit, add --merit.')
    if destination is None and standing.destination not in (None, Destination.ADVANCE):
        say(f"Its destination stays {standing.destination}. To change that, add --destination.")
    if elsewhere := lists.unless_the_list(workspace, state.selection):
        say(elsewhere)


def keep_imported(
    cohort: CohortArgument,
    selection: SelectionOption = None,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Take the imported decisions into your selection, for the lines that you have not decided."""
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.core.wording import counted
    from workflows.selections import log, lookup, verdicts
    from workflows.shortlist import finishing

    workspace = open_workspace(database, programme, breeder)
    data = load_cohort(workspace, find_cohort(workspace, cohort).id)
    if (chosen := lookup.named_or_open(workspace, data.info, selection)) is None:
        raise UserError(f"You have no open selection on cohort {data.info.name}. Run start or reopen first.")
    taken = counted(finishing.take_over_imported(workspace, data, chosen), "imported decision")
    say(f"Took {taken} into {chosen.name}: {verdicts.progress(data, log.load(workspace, chosen.id))}.")


def selections(
    cohort: CohortArgument,
    selection: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to rename or delete.")
    ] = None,
    name: Annotated[str | None, typer.Option("--name", "--rename", help="Its new name.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Say what goes with it.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --delete, delete it.")] = False,
    breeder: BreederOption = None,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """List a cohort's selections and say which is its list, after renaming or deleting one."""
    from workflows.catalogue.cohorts import find_cohort, load_cohort
    from workflows.selections import lists, log, lookup, managing, verdicts

    if (name is not None) + delete != (selection is not None) or (yes and not delete):
        raise UserError("Give --selection NAME with either --name NEW or --delete [--yes].")
    workspace = open_workspace(database, programme, breeder)
    info = find_cohort(workspace, cohort)
    if name is not None:
        managing.rename(workspace, lookup.final(workspace, info, selection), name)
    elif delete:
        state = log.load(workspace, lookup.final(workspace, info, selection).id)
        losses = managing.losses(workspace, state)
        if yes:
            managing.delete(workspace, state)
        say("\n".join([*losses, "Deleted." if yes else "Nothing was deleted. Add --yes to go ahead."]))
    data, states = load_cohort(workspace, info.id), lists.selections_of(workspace, info.id)
    final = lists.list_among(states, workspace.user)
    print_table(
        ("selection", "breeder", "finished", "accepted", "target", "is_cohort_list"),
        [
            (
                each.selection.name,
                each.selection.breeder,
                int(each.finished),
                len(verdicts.accepted_rows(data, each)),
                each.settings.target,
                int(each is final),
            )
            for each in states
        ],
    )


def _step(action: str, summary: str, done: str) -> "Callable[..., None]":
    """A command that calls `action` of the selection's log, and needs nothing but the selection."""

    def command(
        cohort: CohortArgument,
        selection: SelectionOption = None,
        breeder: BreederOption = None,
        database: DatabaseOption = None,
        programme: ProgrammeOption = None,
    ) -> None:
        from storage.formats.words import some
        from workflows.catalogue.cohorts import find_cohort, load_cohort
        from workflows.selections import lists, log, lookup
        from workflows.shortlist import finishing

        workspace = open_workspace(database, programme, breeder)
        chosen = lookup.existing(
            workspace, find_cohort(workspace, cohort), selection, finished=action == "reopen"
        )
        undone = getattr(log, action)(workspace, chosen)
        name = chosen.name if chosen.breeder in (None, workspace.user) else lists.titled(chosen)
        say(f"{name}: {done} {lists.unless_the_list(workspace, chosen)}".strip())
        data = load_cohort(workspace, chosen.cohort_id)
        if undone:
            say(f"It was on {some(data.names[data.row_of[mark.entry_id]] for mark in undone.marks)}.")
        for doubt in (
            finishing.doubts(workspace, data, log.load(workspace, chosen.id)) if action == "finish" else ()
        ):
            say(doubt)

    command.__doc__ = summary
    return command


undo = _step("undo", "Take back your last step.", "your last step is undone.")
retrain = _step("retrain", "End the round now, so that the model refits.", "a new round has begun.")
finish = _step("finish", "Finish a selection, making it history for later cohorts.", "finished.")
reopen = _step("reopen", "Open a finished selection again.", "open again.")
