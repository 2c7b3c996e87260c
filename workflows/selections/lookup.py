"""Which selection a command means."""

from dataclasses import replace
from typing import Any

from recommender.errors import UserError
from storage.database import now
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Event, EventKind, Selection
from workflows.core.workspace import Workspace
from workflows.selections import lists, log
from workflows.selections.history import history
from workflows.selections.settings import Settings
from workflows.selections.state import State, fold


def named_or_open(workspace: Workspace, cohort: CohortInfo, name: str | None) -> Selection | None:
    """The selection of that name or, without a name, the user's latest open one."""
    return named_or_open_among(log.list_selections(workspace, cohort.id), workspace.user, cohort, name)


def named_or_open_among(
    known: list[Selection], user: str, cohort: CohortInfo, name: str | None
) -> Selection | None:
    if name is None:
        return next((each for each in reversed(known) if each.breeder == user and not each.finished_at), None)
    for each in known:
        if each.name.casefold() == name.strip().casefold():
            return each
    names = ", ".join(each.name for each in known) or "none yet"
    raise UserError(f"Cohort {cohort.name} has no selection named {name}. Its selections: {names}.")


def final(workspace: Workspace, cohort: CohortInfo, name: str | None) -> Selection:
    """For what leaves the app: the selection of that name, or else the cohort's list."""
    if name is not None and (named := named_or_open(workspace, cohort, name)):
        return named
    states = lists.selections_of(workspace, cohort.id)
    if found := lists.list_among(states, workspace.user):
        return found.selection
    others = ", ".join(lists.titled(each.selection) for each in states)
    remedy = (
        f"Hold a meeting, or name one with --selection: {others}." if states else "Decide some lines first."
    )
    raise UserError(f"You have no selection on cohort {cohort.name}. {remedy}")


def existing(
    workspace: Workspace, cohort: CohortInfo, name: str | None, *, finished: bool = False
) -> Selection:
    """For a step of the user's own work: the one named, else their own, else the cohort's list.

    An open one goes before a finished one or, with `finished`, the other way round.
    """
    states = lists.selections_of(workspace, cohort.id) if name is None else []
    own = [each for each in states if each.selection.breeder == workspace.user]
    meetings = [each for each in states if each.joins][-1:]
    fitting = ([each for each in group if each.finished == finished] for group in (own, meetings))
    choices = next(filter(None, fitting), own)
    return lists.latest(choices).selection if choices else final(workspace, cohort, name)


def breeder_named(workspace: Workspace, typed: str) -> str:
    """As the programme already spells the name, since history goes by breeder. A blank is the user."""
    known = [workspace.user, *filter(None, (each.breeder for each in log.list_selections(workspace)))]
    name = " ".join(typed.split()) or workspace.user
    alike = (each for each in known if each.casefold().split() == name.casefold().split())
    return next((each for each in (typed, name) if each in known), None) or next(alike, name)


def usual_settings(workspace: Workspace, cohort: CohortInfo, **changes: Any) -> Settings:
    """A new selection's settings, but for `changes`. Its target is the share kept in the last three cohorts.

    The breeder index starts from the target, so a share that is not this breeder's would put it off.
    """
    settings = Settings.usual(cohort.candidates, **changes)
    past = [] if "target" in changes else history(workspace, cohort, settings)[-3:]
    if kept := sum(answer.accepted for each in past for answer in each.answers):
        share = kept / sum(len(each.rows) for each in past)
        return replace(settings, target=max(round(cohort.candidates * share), 1))
    return settings


def supposing(workspace: Workspace, cohort: CohortInfo, name: str | None, **changes: Any) -> State:
    """The selection as it would stand with these settings, or as a new one would. Nothing is stored."""
    selection = named_or_open(workspace, cohort, name)
    state = log.load(workspace, selection.id) if selection else None
    settings = replace(state.settings if state else usual_settings(workspace, cohort), **changes)
    selection = selection or Selection(0, "", cohort.id, "", workspace.user, None, now(), None)
    return fold(selection, [Event(EventKind.SETTINGS, workspace.user, 0, detail=settings.to_json())], state)
