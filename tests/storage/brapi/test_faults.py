"""Faults and guards. Every server is the test's own; other addresses are only parsed, and never contacted."""

import gzip
import html
import json
import time
from concurrent.futures import CancelledError
from urllib.parse import quote

import pytest

from recommender.errors import UserError
from storage.brapi import paging, transport
from storage.brapi.access import Access, clean_address
from tests.brapi import client_of, fetched_from
from tests.brapi_data import simulate_holdings
from tests.brapi_server import TOKEN
from workflows.importing.pulling.fetching import browse
from workflows.importing.pulling.servers import ServerJob


@pytest.fixture
def server(brapi):
    return brapi(simulate_holdings(lines=12, studies=1, markers=0), page_size=10)


def changed(**pagination):
    def answer(handler):
        status, reply = handler.owner.answer(handler.asked)
        reply["metadata"]["pagination"] |= pagination
        handler.send(status, reply)

    return answer


def trickle(handler):
    handler.send(200, b"{", {"Content-Length": 10_000})
    while not handler.owner.stopped.wait(0.05):
        handler.wfile.write(b" ")


def first_page(handler):
    handler.send(*handler.owner.answer(handler.asked._replace(query=handler.asked.query | {"page": 0})))


PASSING = {
    "429": (lambda handler: handler.send(429, "Slow down"), "error 429: Slow down"),
    "500": (
        lambda handler: handler.send(500, "<html><style>p {}</style><p>Out of <b>memory"),
        "error 500: Out of memory",
    ),
    "hang": (lambda handler: handler.hang(), "did not answer within"),
    "trickle": (trickle, "did not answer within"),
    "cut": (lambda handler: handler.cut(), "broke off the connection"),
    "cut unseen": (
        lambda handler: handler.send(200, '{"result": {"data": [{"a"'),
        "broke off the connection",
    ),
}
ERROR = {"metadata": {"status": [{"messageType": "ERROR", "message": "No access"}]}, "result": {"data": []}}
LASTING = {
    "expired": (lambda handler: handler.send(401, f"{TOKEN} has expired"), "token is wrong or has expired"),
    "quoted token": (
        lambda handler: handler.send(403, f"Not for {TOKEN}\x1b[2J"),
        r"Not for \[secret\] \[2J",
    ),
    "error in a 200": (lambda handler: handler.send(200, ERROR), "with an error: No access"),
    "a page for people": (
        lambda handler: handler.send(200, "<html>Sign in</html>"),
        "did not answer /observations in BrAPI",
    ),
    "gone": (lambda handler: handler.send(404, ""), "error 404"),
    "long rest": (lambda handler: handler.send(429, "", {"Retry-After": 3600}), "wait 60 minutes"),
    "empty page": (lambda handler: handler.send(200, {"result": {"data": []}}), "sent 20 of 48 rows"),
    "page ignored": (first_page, "the same page twice"),
    "rows added": (changed(totalCount=49), "48 of 49 rows"),
    "pages without end": (changed(totalPages=6), "more pages than"),
    "loop": (lambda handler: handler.send(302, "", {"Location": handler.path}), "redirects without end"),
}


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_leaves_the_result_whole(server, name):
    server.fail("observations", PASSING[name][0], page=2)
    assert len(fetched_from(server, timeout=0.5 if name in ("hang", "trickle") else 30).plots.values) == 48
    assert sum(each.call == "observations" and each.query["page"] == "2" for each in server.asked) > 1


@pytest.mark.parametrize("name", [name for name in PASSING | LASTING if name != "trickle"])
def test_a_lasting_fault_is_a_clear_error(server, name):
    fault, message = (PASSING | LASTING)[name]
    server.fail("observations", fault, page=2, times=99)
    with pytest.raises(UserError, match=message) as caught:
        fetched_from(server, timeout=0.5 if name == "hang" else 30)
    assert TOKEN not in str(caught.value)


def test_retry_after_is_obeyed(server):
    times = []
    server.faults.append(lambda asked, _: asked.call == "studies/s0" and times.append(time.monotonic()))
    server.fail("studies/s0", lambda handler: handler.send(429, "", {"Retry-After": 1}))
    fetched_from(server)
    assert times[1] - times[0] >= 0.95


def test_a_pull_that_hangs_can_be_cancelled(server):
    server.fail("studies", lambda handler: handler.hang())
    job = ServerJob(client_of(server), browse)
    assert not job.wait(0.1)
    job.cancel()
    with pytest.raises(CancelledError):
        job.result()


def test_replies_and_paging_are_bounded(server, monkeypatch):
    monkeypatch.setattr(transport, "MOST_BYTES", 1_000_000)
    packed = gzip.compress(b" " * 3_000_000)
    for fault, message in (
        (lambda handler: handler.send(200, packed, {"Content-Encoding": "gzip"}), "a reply of over 1 MB"),
        (changed(totalPages=10**9), f"over {paging.MOST_PAGES:,} pages"),
        (changed(totalCount=10**12), "rows of /observations, which is the limit"),
        (
            lambda handler: handler.send(200, {"result": {"data": [{"value": "9" * 5000}]}}),
            "over 4,000 letters",
        ),
    ):
        server.fail("observations", fault)
        with pytest.raises(UserError, match=message):
            fetched_from(server)


def test_an_allele_matrix_with_a_page_too_few_is_refused(brapi):
    server = brapi(simulate_holdings(lines=12, studies=1, markers=20), page_size=10)

    def repeat(asked, handler):
        if asked.call == "allelematrix":
            handler.send(*server.answer(asked._replace(query=asked.query | {"dimensionCallSetPage": 0})))
        return asked.call == "allelematrix"

    server.faults.append(repeat)
    with pytest.raises(UserError, match="do not make up the whole"):
        fetched_from(server)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_followed_only_within_the_server(server, brapi, status):
    other = brapi()
    server.fail(
        "studies/s0",
        lambda handler: handler.send(status, "", {"Location": f"{server.url}/studies/s0?moved=1"}),
    )
    assert fetched_from(server).plots.studies
    server.fail("studies/s0", lambda handler: handler.send(status, "", {"Location": f"{other.url}/studies"}))
    with pytest.raises(UserError, match="redirects to another address"):
        fetched_from(server)
    server.fail(
        "token", lambda handler: handler.send(status, "", {"Location": f"{other.url}/token"}), method="POST"
    )
    with pytest.raises(UserError):
        fetched_from(server, user="ana", password="a password")
    assert other.asked == []


def test_no_netrc_and_no_proxy_is_used(server, brapi, tmp_path, monkeypatch):
    proxy, server.token = brapi(), ""
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ana password hidden\n")
    for name, value in {
        "NETRC": tmp_path / ".netrc",
        "HOME": tmp_path,
        "http_proxy": proxy.url[:-9],
        "no_proxy": "",
    }.items():
        monkeypatch.setenv(name, str(value))
    fetched_from(server)
    assert proxy.asked == []
    assert not any("Authorization" in each.headers for each in server.asked)


@pytest.mark.parametrize("host", ["wheat.invalid", "127.0.0.1.invalid", "localhost.invalid", "192.0.2.1"])
@pytest.mark.parametrize("secret", [{"token": "abc"}, {"user": "ana", "password": "abc"}])
def test_no_secret_is_taken_for_plain_http_beyond_loopback(host, secret):
    with pytest.raises(UserError, match="over plain http"):
        Access(f"http://{host}/brapi/v2", **secret)
    assert "abc" not in repr(Access(f"https://{host}/brapi/v2", **secret))


@pytest.mark.parametrize(
    "typed",
    [
        "https://ana:hidden@wheat.invalid",
        "https://wheat.invalid/brapi/v2?token=hidden",
        "file:///hidden",
        "https://a b/hidden",
        "",
    ],
)
def test_an_address_that_may_hold_a_secret_is_refused_and_not_repeated(typed):
    with pytest.raises(UserError) as caught:
        clean_address(typed)
    assert "hidden" not in str(caught.value)


def test_an_address_has_one_spelling():
    typed = ["Wheat.invalid", "https://wheat.invalid:443/brapi/v2/", " https://wheat.invalid/brapi "]
    assert set(map(clean_address, typed)) == {"https://wheat.invalid/brapi/v2"}
    with pytest.raises(UserError, match="line break"):
        Access(typed[0], "a\r\nHost: b")


@pytest.mark.parametrize("echo", [json.dumps, html.escape, quote, lambda secret: f"{secret[:20]}..."])
def test_a_secret_that_is_quoted_escaped_or_in_part_is_not_repeated(echo):
    access = Access("http://127.0.0.1", user="ana", password='Gerste/"für"<alle> & Weizen')
    assert "Gerste" not in access.without_secrets(f"Refused: {echo(access.password)}")
    assert access.without_secrets("No such study") == "No such study"


def test_a_name_that_quotes_the_token_is_not_kept(server):
    server.token = "0123456789/abcdef"
    server.held.studies["s0"] = (f"For {server.token}", "Site", 2024)
    assert fetched_from(server).plots.studies[0].name == "For [secret]"


def test_a_home_page_in_place_of_404_is_told_from_an_outage(server, monkeypatch):
    answer, down = server.answer, []

    def bare(asked):
        down.extend([True] * (outage and "observations" in asked.call))
        known = asked.call in ("studies", "observationunits", "observations")
        return answer(asked) if known and not down else (200, "<html>Welcome</html>")

    monkeypatch.setattr(server, "answer", bare)
    outage = False
    assert len(fetched_from(server).plots.values) == 2 * len(server.held.plots)
    outage = True
    with pytest.raises(UserError, match="did not answer /observations in BrAPI"):
        fetched_from(server)
