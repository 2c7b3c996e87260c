from io import BytesIO
from pathlib import Path

import pytest

from recommender.errors import UserError
from storage.queries.people import Role
from storage.queries.selections import Decision
from tests.databases import on_sqlite
from workflows.admin import archiving, backing_up, signing_in, team
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.core.workspace import (
    LocalOwner,
    NotAllowedError,
    Workspace,
    ensure_programme,
    list_programmes,
    open_programme,
)
from workflows.importing import archives, removal, run
from workflows.ranking import ranking
from workflows.review.delivery import deliver
from workflows.selections import log


@pytest.fixture
def join(empty, upload):
    """`join(login, role)` is a signed-in member's workspace. Ana administers, and has a selection open."""
    upload("lines.csv", "line,cohort,yield\nA,2024,1\nB,2024,2\n")
    ana = Workspace.of(empty.database, empty.programme, team.add_person(empty.database, LocalOwner(), "ana"))
    log.start(ana, find_cohort(ana, "2024"))

    def member(login, role):
        person = team.add_person(empty.database, ana.signed_in, login, login.title())
        team.set_rights(empty.database, ana.signed_in, login, {empty.programme: role})
        return Workspace.of(empty.database, empty.programme, person)

    member.admin = ana.signed_in
    return member


def test_a_viewer_sees_the_ranking_and_can_change_nothing(join, empty, tmp_path):
    vera = join("vera", Role.VIEW)
    (selection,) = log.list_selections(vera)
    cohort = load_cohort(vera, selection.cohort_id)
    entry, revision = int(cohort.entry_ids[0]), vera.revision()
    assert len(ranking.rank(vera, log.load(vera, selection.id)).index) == 2
    for change in (
        lambda: log.mark(vera, selection, [Decision(entry, "accept")]),
        lambda: deliver(
            vera, selection, [{"id": "1", "kind": "mark", "name": cohort.names[0], "verdict": "accept"}]
        ),
        lambda: log.start(vera, cohort.info),
        lambda: log.change_settings(vera, selection, target=2),
        lambda: log.finish(vera, selection),
        lambda: run.import_files(vera, [tmp_path / "lines.csv"]),
        lambda: removal.remove_cohort(vera, cohort.info.id, confirmed=True),
        lambda: archiving.export_programme(vera, BytesIO()),
    ):
        with pytest.raises(NotAllowedError, match="may view Main but not change it"):
            change()
    assert (vera.may_decide, vera.revision(), len(log.load(empty, selection.id).events)) == (
        False,
        revision,
        1,
    )


def test_decisions_carry_the_signed_in_name_and_no_other(join):
    ben = join("ben", Role.DECIDE)
    (selection,) = log.list_selections(ben)
    marks = [Decision(int(load_cohort(ben, selection.cohort_id).entry_ids[0]), "accept")]
    assert log.mark(ben, selection, marks).made_by == "Ben"
    with pytest.raises(NotAllowedError, match="signed in as Ben"):
        log.mark(ben.acting_as("ana"), selection, marks)


def test_another_programme_is_neither_listed_nor_readable(join, empty):
    ben, oats = (
        join("ben", Role.DECIDE).signed_in,
        ensure_programme(empty.database, LocalOwner(), "Oats").programme,
    )
    assert list_programmes(empty.database, ben) == [empty.programme]
    with pytest.raises(UserError, match=r"Choose one of: Main\."):
        open_programme(empty.database, ben, "Oats")
    with pytest.raises(NotAllowedError):
        log.list_selections(Workspace.of(empty.database, oats, ben))


def test_removal_ends_an_open_workspace_whatever_is_cached(join, empty):
    ben = join("ben", Role.DECIDE)
    cohort = find_cohort(ben, "2024")
    load_cohort(ben, cohort.id)
    team.remove_person(empty.database, join.admin, "BEN ")
    join("ben", Role.DECIDE)
    with pytest.raises(NotAllowedError, match="not a member"):
        load_cohort(ben, cohort.id)


def test_only_an_administrator_looks_after_the_server(join, empty):
    database, ben = empty.database, join("ben", Role.DECIDE).signed_in
    for action in (
        lambda: team.list_members(database, ben),
        lambda: team.add_person(database, ben, "friend"),
        lambda: team.set_rights(database, ben, "ben", {}, admin=True),
        lambda: team.remove_person(database, ben, "ana"),
        lambda: signing_in.reset_password(database, ben, "ana"),
        lambda: ensure_programme(database, ben, "Oats"),
        lambda: backing_up.list_backups(database, ben),
        lambda: backing_up.back_up(database, ben),
        lambda: backing_up.restore(database, ben, Path()),
        lambda: archives.import_programme(database, ben, BytesIO(), "main.zip"),
    ):
        with pytest.raises(NotAllowedError, match="Only an administrator"):
            action()


def test_the_app_keeps_an_administrator(join, empty):
    with pytest.raises(NotAllowedError, match="ask another"):
        team.remove_person(empty.database, join.admin, "ana")
    with pytest.raises(NotAllowedError, match="ask another"):
        team.set_rights(empty.database, join.admin, "ana", {}, admin=False)
    assert [each.rights for each in team.list_members(empty.database, join.admin)] == ["administrator"]


@on_sqlite
@pytest.mark.parametrize(("login", "name"), [("ANA", "Other"), ("other", "Ana"), (" ", ""), ("a\nb", "")])
def test_logins_and_names_are_plain_and_unique(join, empty, login, name):
    with pytest.raises(UserError):
        team.add_person(empty.database, join.admin, login, name)
