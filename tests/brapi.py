"""Fixtures that start a BrAPI server on loopback, and pulling from it."""

from contextlib import ExitStack

import pytest

from storage.brapi import transport
from storage.brapi.access import Access
from storage.brapi.client import Client
from tests.brapi_data import simulate_holdings
from tests.brapi_server import BrapiServer, Habits
from workflows.importing import run
from workflows.importing.job import Options
from workflows.importing.pulling import drafts, fetching


@pytest.fixture
def brapi(monkeypatch):
    """`brapi(held, **habits)` is a running server. Retries do not wait, unless the server asks them to."""
    monkeypatch.setattr(transport, "READING", transport.READING.new(backoff_factor=0))
    with ExitStack() as servers:
        yield lambda held=None, **habits: servers.enter_context(
            BrapiServer(held or simulate_holdings(), Habits(**habits))
        )


def client_of(server, **access):
    return Client(Access(server.url, **({} if "user" in access else {"token": server.token}) | access))


def fetched_from(server, studies=None, marker_sets=None, **access):
    with client_of(server, **access) as client:
        return fetching.fetch(
            client,
            fetching.PullRequest(list(server.held.studies) if studies is None else studies, marker_sets),
        )


def pull(workspace, server, studies=None, marker_sets=None, access=None, **options):
    """The reports. By default every study is pulled."""
    fetched = fetched_from(server, studies, marker_sets, **access or {})
    told = [Options(**options)] * len(drafts.draft_names(fetched))
    return run.store(workspace, drafts.read_drafts(workspace, fetched, told))
