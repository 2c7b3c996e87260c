"""Which selection a command means."""

from dataclasses import replace
from typing import Any

from recommender.errors import UserError
from storage.database import now
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Event, EventKind, Selection
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.history import history
from workflows.selections.settings import Settings
from workflows.selections.state import State, fold


def named_or_open(workspace: Workspace, cohort: CohortInfo, name: str | None) -> Selection | None:
    """The selection of that name or, without a name, the user's latest open one."""
    known = log.list_selections(workspace, cohort.id)
    own = [each for each in known if each.breeder == workspace.user]
    if name is None:
        return next((each for each in reversed(own) if each.finished_at is None), None)
    for each in reversed([*known, *own]):
        if each.name.casefold() == name.casefold():
            return each
    names = ", ".join(each.name for each in known) or "none yet"
    raise UserError(f"Cohort {cohort.name} has no selection named {name}. Its selections: {names}.")


def existing(workspace: Workspace, cohort: CohortInfo, name: str | None) -> Selection:
    """As `named_or_open`, else the user's latest finished one, the programme's, or the only one."""
    known = log.list_selections(workspace, cohort.id)
    ours = [each for breeder in (None, workspace.user) for each in known if each.breeder == breeder]
    found = named_or_open(workspace, cohort, name) or next(
        reversed(ours), known[0] if len(known) == 1 else None
    )
    if found is None:
        others = ", ".join(f"{each.name} ({each.breeder})" for each in known)
        remedy = f"Name one with --selection: {others}." if known else "Decide some lines first."
        raise UserError(f"You have no selection on cohort {cohort.name}. {remedy}")
    return found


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
