"""A team on the small simulated programme, and signing in as one of them."""

from types import SimpleNamespace

from storage.queries.people import Role
from workflows.admin import signing_in, team
from workflows.catalogue.cohorts import find_cohort
from workflows.core.workspace import LocalOwner
from workflows.selections import log
from workflows.selections.settings import Settings

PEOPLE = {"ana": None, "ben": Role.DECIDE, "vera": Role.VIEW}
"""The first is the administrator."""


def set_up_team(workspace, domain=""):
    """Ben has a selection open. Only a team without a `domain` has passwords."""
    database, passwords = workspace.database, {}
    for login, role in PEOPLE.items():
        team.add_person(database, LocalOwner(), login + domain, login.title())
        team.set_rights(database, LocalOwner(), login + domain, {workspace.programme: role})
        if not domain:
            passwords[login] = signing_in.reset_password(database, LocalOwner(), login)
    cohort = find_cohort(workspace, "2023")
    selection = log.start(workspace.acting_as("Ben"), cohort, Settings(15))

    def deciders():
        """Of every decision that is stored, also one that a later one has overtaken."""
        return [event.made_by for event in log.load(workspace, selection.id).events if event.marks]

    return SimpleNamespace(workspace=workspace, passwords=passwords, selection=selection, deciders=deciders)


def give_password(page, login, password):
    page.get_by_label("Login").fill(login)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
