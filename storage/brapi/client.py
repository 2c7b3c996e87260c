"""Talking BrAPI to one server: signing in, asking, searching, and several requests at a time."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Any, Self, TypeVar
from urllib.parse import quote, urlencode

from urllib3 import Retry
from urllib3.util import parse_url

from storage.brapi import replies, transport
from storage.brapi.access import ROOT, Access, checked_token, host_of
from storage.brapi.replies import Json, RefusedError, ServerError, objects, part, text
from storage.brapi.transport import Outcome, Received, Transport, in_thread

Item = TypeVar("Item")

AT_ONCE = 8
"""The most requests that a server has from one pull at any time."""
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "breeders-eye"}
_JSON = "application/json"


class Client:
    """It contacts nothing until it is asked. Any thread may use it, and `close` cancels what is under way."""

    def __init__(self, access: Access) -> None:
        self.address, self.host = access.address, host_of(access.address)
        self.doing, self.done, self.total = "Connecting", 0, 1
        """The present step and its progress in pages. The total grows as the server tells of more."""
        self.has_answered = False
        """Whether the server has given anything that was asked for."""
        self._access = access
        self._path = parse_url(access.address).path or ""
        self._transport = Transport(access.address, access.timeout, AT_ONCE)
        self._signing_in = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def begin(self, doing: str) -> None:
        self.doing, self.done, self.total = doing, 0, 1

    def get(self, call: str, **query: Any) -> Json:
        return self._ask("GET", call, query)

    def post(self, call: str, body: object) -> Json:
        """Never sent twice, unless the server has said that it did not act."""
        return self._ask("POST", call, body=body, retry=transport.WRITING)

    def search(self, call: str, body: Json, **query: Any) -> tuple[Json, str]:
        """The results, and the id under which they can be asked for again, if the server gave one."""
        reply = self._ask("POST", f"search/{call}", body=body)
        found = _pending(reply)
        return self.results(call, found, **query) if found else reply, found

    def results(self, call: str, search_id: str, **query: Any) -> Json:
        deadline, pause = time.monotonic() + transport.PATIENCE * self._access.timeout, 0.1
        while time.monotonic() < deadline:
            reply = self.get(f"search/{call}/{segment(search_id)}", **query)
            if part(reply, "result") and not _pending(reply):
                return reply
            self._transport.pause(pause := min(2 * pause, 3))
        raise ServerError(f"{self.host} did not finish its search. Try later, or give it longer (--timeout).")

    def each(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
        """The outcomes in order, with only a few worked out ahead."""
        self.total += len(items)
        ahead: deque[Future[Outcome]] = deque()
        for at in range(len(items) + AT_ONCE):
            if at >= AT_ONCE:
                yield ahead.popleft().result()
                self.done += 1
            if at < len(items):
                ahead.append(in_thread(partial(work, items[at])))

    @cached_property
    def info(self) -> Json:
        """What the server says of itself. Some say nothing."""
        try:
            return part(self.get("serverinfo", pageSize=1000), "result")
        except RefusedError as error:
            if error.status == 401:
                raise
            return {}

    def offers(self, call: str) -> bool | None:
        """None where the server does not list its calls."""
        listed = {_shape(text(each, "service")) for each in objects(self.info, "calls")}
        return _shape(call) in listed if listed else None

    def lacks(self, call: str, error: RefusedError) -> bool:
        """Whether the refusal only says that there is no such call."""
        return error.is_absent or (error.status != 401 and error.status < 429 and self.offers(call) is False)

    def _ask(
        self,
        method: str,
        call: str,
        query: Mapping[str, Any] = {},
        body: object = None,
        retry: Retry | None = None,
    ) -> Json:
        asked = urlencode({name: value for name, value in query.items() if value != ""})
        path = call + (f"?{asked}" if asked else "")
        content = None if body is None else json.dumps(body).encode()

        def send(token: str, path: str = path) -> Received:
            headers = _HEADERS | ({"Authorization": f"Bearer {token}"} if token else {})
            headers |= {"Content-Type": _JSON} if content else {}
            return self._transport.send(
                method, f"{self._path}/{path}", headers, content, retry or transport.READING
            )

        received = send(token := self._token())
        if received.response.status == 401 and self._access.password:
            received = send(self._token(expired=token))
        if method == "GET" and _is_page_for_unknown_calls(received, partial(send, self._token())):
            raise RefusedError(f"{self.host} does not offer /{call}.", 404)
        reply = self._understood(call, received)
        self.has_answered = True
        return reply

    def _understood(self, call: str, received: Received) -> Json:
        status, reply = received.response.status, received.json
        said = None if reply is None else replies.complaint(reply)
        if status == 202 and said is None:
            return reply or {}
        if status < 300 and reply is not None and said is None and "result" in reply:
            return reply
        quoted = replies.quotable(self._access.without_secrets(said or received.start))
        if status == 401:
            why = (
                "The token is wrong or has expired"
                if self._access.token
                else "It needs a password or a token"
            )
            message = f"{self.host} did not let you in (401). {why}. Sign in again."
        elif status < 300 and said is None:
            message = f"{self.host} did not answer /{call} in BrAPI. Check the address. It said: {quoted}"
        else:
            how = "an error" if status < 300 else f"error {status}"
            message = f"{self.host} answered /{call} with {how}{f': {quoted}' if quoted else '.'}"
        raise RefusedError(message, status)

    def _token(self, expired: str = "") -> str:
        with self._signing_in:
            if self._access.password and self._access.token == expired:
                self._access.token = self._sign_in()
            return self._access.token

    def _sign_in(self) -> str:
        """Breedbase takes a form. BMS takes JSON, at an address without the crop."""
        said = {"username": self._access.user, "password": self._access.password, "grant_type": "password"}
        start = self._path.removesuffix(ROOT)
        ways = {f"{self._path}/token": ("application/x-www-form-urlencoded", urlencode(said))}
        ways |= {
            f"{each}/brapi/v1/token": (_JSON, json.dumps(said)) for each in (start, start.rpartition("/")[0])
        }
        for path, (kind, body) in ways.items():
            headers = _HEADERS | {"Content-Type": kind}
            received = self._transport.send("POST", path, headers, body.encode(), transport.WRITING)
            reply = received.json or {}
            if isinstance(token := reply.get("access_token"), str) and token:
                return checked_token(token)
            # Too many wrong passwords would lock the account.
            if reply and received.response.status == 200:
                break
        raise RefusedError(
            f"{self.host} did not accept that user name and password. If it has its own sign-in page, "
            "as EBS and DeltaBreed do, sign in there and paste the token.",
            401,
        )


def segment(outside_id: str) -> str:
    """An id as one part of a path, whatever it holds."""
    return quote(outside_id, safe="") if outside_id.strip(".") else outside_id.replace(".", "%252E")


def _is_page_for_unknown_calls(received: Received, get: Callable[[str], Received]) -> bool:
    """Some servers send their home page for a 404. An outage's page would come for every call."""
    if received.json is not None or received.response.status not in (200, 400):
        return False
    return "result" in (get("studies?pageSize=1").json or {}) and get("nosuchcall").start == received.start


def _pending(reply: Json) -> str:
    result = part(reply, "result")
    return "" if result.get("data") or result.get("dataMatrices") else text(result, "searchResultsDbId")


def _shape(call: str) -> str:
    return "/".join("*" if each.startswith("{") else each for each in call.strip("/").lower().split("/"))
