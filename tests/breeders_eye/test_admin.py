"""The commands for backups, archives and people, and what `serve` refuses."""

import subprocess
import sys

import pytest

from storage.backups import list_backups
from tests.needs import ROOT
from tests.seasons import account_of
from workflows.admin import signing_in
from workflows.core.workspace import LocalOwner, open_programme


def test_a_backup_is_listed_and_restored(command, filled):
    assert "There is no backup in" in command("restore")
    before = account_of(filled)
    command("backup")
    command("decide", "2023", command("rank", "2023", "--model", "random")[0]["line"], "accept")
    (asked,) = (row for row in command("restore") if row["reason"] == "on-request")
    assert account_of(filled) != before
    command("restore", asked["file"])
    assert account_of(filled) == before
    assert list_backups(filled.database.url)[0].reason == "before-restore"
    assert "There is no file" in command("restore", "missing.sqlite")


def test_an_archive_comes_back_under_another_name(command, filled, tmp_path):
    command("archive", tmp_path / "main.zip")
    assert "named Main already" in command("unarchive", tmp_path / "main.zip")
    command("unarchive", tmp_path / "main.zip", "--programme", "Copy")
    assert account_of(open_programme(filled.database, LocalOwner(), "Copy")) == account_of(filled)


def test_people_are_added_allowed_and_removed(command, filled):
    command("people", "add", "ana", "--no-password")
    command("people", "add", "Ben", "--name", "Ben B", "--no-password")
    assert command("people", "allow", "ben", "view") == [
        {"login": "ana", "name": "ana", "rights": "administrator"},
        {"login": "ben", "name": "Ben B", "rights": "views in Main"},
    ]
    cookie = signing_in.sign_in(
        filled.database, "ben", signing_in.reset_password(filled.database, LocalOwner(), "ben"), ""
    )
    command("people", "password", "ben")
    assert signing_in.person_with_cookie(filled.database, cookie) is None
    command("people", "remove", "ben")
    assert "Nobody on the list" in command("people", "allow", "ben", "decide")


@pytest.mark.parametrize("option", [("--address", "0.0.0.0"), ("--hostname", "breeding.example.org")])
def test_serving_other_machines_without_sign_in_is_refused(command, monkeypatch, option):
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: pytest.fail("it would have started"))
    assert "it needs sign-in" in command("serve", *option)


def test_it_is_refused_under_streamlit_run_too(empty, monkeypatch):
    monkeypatch.setenv("BREEDERS_EYE_DATABASE", empty.database.name)
    options = ["--server.headless=true", "--server.allowedHosts=breeding.example.org"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert ended.returncode and "it needs sign-in" in ended.stderr


def test_a_mistyped_database_is_not_backed_up_as_if_all_were_well(command, tmp_path):
    assert "holds no programme" in command("backup", "--database", tmp_path / "typo.sqlite")
