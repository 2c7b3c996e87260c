"""The commands for backups, archives and people, and what `serve` refuses."""

import errno
import os
import socket
import subprocess
import sys

import pytest

from storage.backups import list_backups
from tests.needs import ROOT
from tests.seasons import account_of
from workflows.admin import signing_in
from workflows.core.workspace import LocalOwner, ensure_programme, open_programme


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


def test_an_archive_comes_back_under_another_name(command, filled, tmp_path, monkeypatch):
    command("archive", tmp_path / "main.zip")
    monkeypatch.setenv("BREEDERS_EYE_PROGRAMME", "Unused")
    command("--programme", "Before", "unarchive", tmp_path / "main.zip")
    assert open_programme(filled.database, LocalOwner(), "Before").programme.name == "Before"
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
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: pytest.fail("it would have started"))
    assert "it needs sign-in" in command("serve", *option)


def test_it_is_refused_under_streamlit_run_too(empty, monkeypatch):
    monkeypatch.setenv("BREEDERS_EYE_DATABASE", empty.database.name)
    options = ["--server.headless=true", "--server.allowedHosts=breeding.example.org"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert ended.returncode and "it needs sign-in" in ended.stderr


def test_a_mistyped_database_is_not_backed_up_as_if_all_were_well(command, tmp_path):
    assert "holds no programme" in command("backup", "--database", tmp_path / "typo.sqlite")


def test_a_right_goes_to_the_programme_that_is_named_before_the_command(command, filled, monkeypatch):
    # So that what the command leaves in the environment is taken away again.
    monkeypatch.setenv("BREEDERS_EYE_PROGRAMME", "")
    ensure_programme(filled.database, LocalOwner(), "Oats")
    for login in ("ana", "ben"):
        command("people", "add", login, "--no-password")
    assert command("--programme", "Oats", "people", "allow", "ben", "view")[1]["rights"] == "views in Oats"


@pytest.mark.parametrize("arguments", [["archive"], ["export", "2021", "--all", "-o"]])
def test_a_full_disk_leaves_the_earlier_file(command, tmp_path, monkeypatch, arguments):
    def fill_the_disk(_):
        raise OSError(errno.ENOSPC, "No space left")

    (folder := tmp_path / "out").mkdir()
    (file := folder / "kept.csv").write_text("last week's")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_the_disk)
        assert "No space left" in command(*arguments, file)
    assert (list(folder.iterdir()), file.read_text()) == ([file], "last week's")
    command(*arguments, file)
    assert list(folder.iterdir()) == [file] and file.stat().st_size > 100


def test_a_port_that_is_taken_is_said(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is not free" in command("serve", "--port", taken.getsockname()[1])
