import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from recommender.errors import UserError
from storage.queries.selections import Decision
from tests import brapi_spec
from tests.brapi import client_of, pull
from tests.brapi_data import simulate_holdings
from tests.brapi_server import USUAL
from tests.databases import on_both, on_sqlite
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.exporting import breedbase, pushing
from workflows.selections import cross_log, log
from workflows.selections.cross_log import ParentPair
from workflows.selections.settings import Settings

pytestmark = on_sqlite


@pytest.fixture
def server(brapi):
    return brapi(simulate_holdings(lines=6, studies=1, markers=0))


@pytest.fixture
def state(empty, upload, server):
    """The sheet spells the lines in its own way. The first two are accepted."""
    upload("lines.csv", "line,cohort,score\nww 0002,2024,1\nww 0003,2024,2\nww 0004,2024,3\nNew,2024,4\n")
    pull(empty, server)
    info = find_cohort(empty, "2024")
    selection = log.start(empty, info, Settings(3))
    return accept(empty, log.load(empty, selection.id), "ww 0002", "ww 0003")


def accept(workspace, state, *names):
    cohort = load_cohort(workspace, state.selection.cohort_id)
    entries = dict(zip(cohort.names, cohort.entry_ids.tolist(), strict=True))
    log.mark(workspace, state.selection, [Decision(entries[name], "accept") for name in names])
    return log.load(workspace, state.selection.id)


def push(workspace, state, server, name=None):
    with client_of(server) as client:
        return pushing.send_list(workspace, client, pushing.list_to_send(workspace, state, server.url, name))


def held(server):
    return [each["data"] for each in server.held.lists]


def assert_within_the_specification(server):
    assert [
        problem
        for each in server.sent
        if each[0].call[:4] in ("list", "plan", "cros")
        for problem in brapi_spec.problems(*each)
    ] == []


@on_both
def test_a_list_goes_once_in_the_server_s_spelling_and_a_changed_one_is_another(empty, state, server):
    server.habits.refuses_repeated_name = False
    with ThreadPoolExecutor() as threads:
        said = sorted(
            threads.map(lambda _: push(empty, state, server), range(2)),
            key=lambda text: text.startswith("Sent"),
        )
    assert ("Nothing was sent" in said[0], "Sent 2 lines" in said[1]) == (True, True)
    push(empty, accept(empty, state, "ww 0004"), server)
    assert held(server) == [["WW-0002", "WW-0003"], ["WW-0002", "WW-0003", "WW-0004"]]
    assert_within_the_specification(server)


def stored_then(status):
    def answer(handler):
        handler.owner.answer(handler.asked)
        handler.send(status, "Gateway trouble")

    return answer


@pytest.mark.parametrize(
    "fault",
    [
        lambda handler: handler.cut(),
        stored_then(500),
        stored_then(504),
        lambda handler: handler.send(429, ""),
    ],
)
def test_a_lost_reply_never_sends_a_list_twice(empty, state, server, fault):
    server.habits.refuses_repeated_name = False
    server.fail("lists", fault, method="POST")
    assert "read them back" in push(empty, state, server)
    assert "Nothing was sent" in push(empty, state, server)
    assert held(server) == [["WW-0002", "WW-0003"]]


def test_a_server_that_shows_no_lists_is_not_sent_one_again(empty, state, server):
    server.habits.refuses_repeated_name = False
    server.fail("lists", lambda handler: handler.send(405, ""), times=99)
    server.fail("lists", lambda handler: handler.cut(), method="POST")
    for message in ("broke off", "was sent to .* before"):
        with pytest.raises(UserError, match=message):
            push(empty, state, server)
    assert len(held(server)) == 1


def test_a_server_that_wants_ids_gets_them(empty, state, server):
    server.habits.lists_take = "ids"
    push(empty, state, server)
    assert "Nothing was sent" in push(empty, state, server)
    assert held(server) == [["g2", "g3"]]


def test_unknown_lines_and_a_list_that_reads_back_otherwise_are_named(empty, state, server):
    push(empty, state, server, "Mine")
    server.held.lists[0]["data"].pop()
    with pytest.raises(UserError, match="has 1 line, and lacks WW-0003"):
        push(empty, state, server, "Mine")
    with pytest.raises(UserError, match="no line, or several, named New"):
        push(empty, accept(empty, state, "New"), server)
    assert len(held(server)) == 1


def test_crosses_go_once_where_they_are_taken_and_else_as_a_sheet(empty, state, server):
    info = find_cohort(empty, "2024")
    plan = cross_log.start(empty, info, {})

    def send(female, male):
        cross_log.mark(empty, plan, [ParentPair(female, male)], "accept")
        with client_of(server) as client:
            return pushing.send_crosses(empty, client, pushing.crosses_to_send(empty, info.id, server.url))

    server.fail("plannedcrosses", lambda handler: handler.cut(), method="POST")
    send("ww 0002", "ww 0003")
    assert send("ww 0002", "ww 0004").endswith("Sent now: 1.")
    sent = [
        [each[parent]["germplasmDbId"] for parent in ("parent1", "parent2")] for each in server.held.crosses
    ]
    assert (sent, len(server.held.projects)) == ([["g2", "g3"], ["g2", "g4"]], 1)
    assert_within_the_specification(server)
    server.habits.calls = USUAL[:-1]
    with pytest.raises(UserError, match="does not take planned crosses"):
        send("ww 0003", "ww 0004")

    def rows(content):
        return list(openpyxl.load_workbook(io.BytesIO(content)).active.values)

    assert rows(breedbase.crosses_sheet(empty, info.id))[:2] == [
        ("cross_unique_id", "cross_combination", "cross_type", "female_parent", "male_parent"),
        (server.held.crosses[0]["plannedCrossName"], "WW-0002/WW-0003", "biparental", "WW-0002", "WW-0003"),
    ]
    assert rows(breedbase.accessions_sheet(empty, state, "Avena sativa"))[:2] == [
        ("accession_name", "species_name"),
        ("WW-0002", "Avena sativa"),
    ]
