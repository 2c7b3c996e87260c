"""One request and its reply: bounded in time and size, repeated where that is safe, and to one host only.

urllib3 is used directly since it reads no proxy, .netrc or cookie, so nothing is sent that is not given here.
"""

import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack, suppress
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin

import certifi
import urllib3
from urllib3 import BaseHTTPResponse, Retry, exceptions
from urllib3.util import parse_url

from storage.brapi.access import host_of, without_token
from storage.brapi.replies import Json, ServerError, parse

Outcome = TypeVar("Outcome")

MOST_BYTES = 128_000_000
"""Of one reply, after unpacking."""
LARGE_BYTES = 8_000_000
"""Only one reply at a time may grow past this."""
LONGEST_PAUSE = 120
"""In seconds, that a busy server may ask for."""
PATIENCE = 4
"""A whole reply may take so many time-outs, however steadily it trickles."""
READING = Retry(
    total=8,
    connect=2,
    read=3,
    other=0,
    status=5,
    allowed_methods=None,
    backoff_factor=0.25,
    status_forcelist=(429, 500, 502, 503, 504),
)
WRITING = READING.new(read=0, status_forcelist=(429,))
"""Only what has surely not been carried out is sent again."""


class Received(NamedTuple):
    response: BaseHTTPResponse
    json: Json | None
    start: str
    """Of the body."""


class Transport:
    def __init__(self, address: str, timeout: float, at_once: int) -> None:
        self._host, self._timeout = host_of(address), timeout
        self._origin = parse_url(address)._replace(path=None).url
        options = {"ssl_context": _certificates()} if address.startswith("https") else {}
        self._pool = urllib3.connection_from_url(address, maxsize=at_once, **options)
        self._turns, self._large = threading.Semaphore(at_once), threading.Lock()
        self._stopped = threading.Event()
        self._quiet_until = 0.0

    def close(self) -> None:
        """Whoever waits for a reply gets CancelledError."""
        self._stopped.set()
        self._pool.close()

    def pause(self, seconds: float) -> None:
        if self._stopped.wait(max(seconds, 0)):
            raise CancelledError

    def send(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None, retry: Retry
    ) -> Received:
        """The last reply that there was, whatever its status."""
        timeout = self._timeout
        with self._turns:
            for _ in range(20):
                self.pause(self._quiet_until - time.monotonic())
                try:
                    received = self._attempt(method, path, headers, body, timeout)
                except exceptions.HTTPError as error:
                    self.pause(0)
                    retry = self._after_failure(retry, method, error, timeout)
                    timeout *= 2 if _is_silence(error) else 1
                    self.pause(retry.get_backoff_time())
                    continue
                response = received.response
                if location := response.get_redirect_location():
                    if method != "GET" and response.status not in (307, 308):
                        return received
                    path = self._redirected(path, location)
                    continue
                if response.status not in retry.status_forcelist:
                    return received
                try:
                    retry = retry.increment(method, response=response)
                except exceptions.MaxRetryError:
                    return received
                self._hold_back(retry, response)
        raise ServerError(f"{self._host} redirects without end. Check the address.")

    def _after_failure(self, retry: Retry, method: str, error: Exception, timeout: float) -> Retry:
        # A server that is only slow gets one more try, with twice the time.
        if not (_is_silence(error) and timeout > self._timeout):
            with suppress(exceptions.HTTPError):
                return retry.increment(method, error=error)
        if _is_silence(error):
            said = f"did not answer within {timeout:g} seconds. Try later, or give it longer (--timeout)."
        elif isinstance(error, exceptions.SSLError):
            said = "has no certificate that this computer trusts, or does not speak https. Check the address."
        elif isinstance(error, exceptions.NewConnectionError):
            said = "cannot be reached. Check the address and the network."
        else:
            said = "broke off the connection before its reply was whole. Try again."
        raise ServerError(f"{self._host} {said}") from None

    def _hold_back(self, retry: Retry, response: BaseHTTPResponse) -> None:
        """A busy server gets its rest from every request, and not only from the one that it turned away."""
        seconds = retry.get_backoff_time()
        with suppress(exceptions.InvalidHeader):
            seconds = max(seconds, retry.get_retry_after(response) or 0)
        if seconds > LONGEST_PAUSE:
            raise ServerError(
                f"{self._host} is busy, and asks to wait {seconds / 60:.0f} minutes. Try again then."
            )
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def _redirected(self, path: str, location: str) -> str:
        with suppress(ValueError):
            target = parse_url(urljoin(self._origin + path, location))
            if not target.auth and self._pool.is_same_host(target.url):
                return target.request_uri
        raise ServerError(
            f"{self._host} redirects to another address, which was not contacted. If the server has moved or "
            "uses https, give that address. If it leads to a sign-in page, sign in there and paste the token."
        )

    def _attempt(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None, timeout: float
    ) -> Received:
        deadline = time.monotonic() + PATIENCE * timeout

        def check() -> None:
            self.pause(0)
            if time.monotonic() > deadline:
                raise exceptions.ReadTimeoutError(self._pool, None, "The reply took too long.")

        def exchange() -> Received:
            response = self._pool.urlopen(
                method,
                path,
                body,
                headers,
                retries=False,
                redirect=False,
                timeout=timeout,
                preload_content=False,
            )
            try:
                return self._read(response, headers, check)
            except BaseException:
                response.close()
                raise

        # Waiting apart from the socket is what lets a cancel, or the deadline, end a request at any point.
        outcome = in_thread(exchange)
        while not wait([outcome], 0.1).done:
            check()
        return outcome.result()

    def _read(
        self, response: BaseHTTPResponse, sent: Mapping[str, str], check: Callable[[], None]
    ) -> Received:
        body = bytearray()
        with ExitStack() as held:
            while chunk := response.read1(1 << 18, decode_content=True):
                check()
                if len(body) <= LARGE_BYTES < len(body) + len(chunk):
                    held.enter_context(self._large)
                body += chunk
                if len(body) > MOST_BYTES:
                    raise ServerError(
                        f"{self._host} sent a reply of over {MOST_BYTES // 10**6} MB, which is the limit."
                    )
            found = parse(body := without_token(body, sent))
        # Without a stated length, only the JSON shows that a reply was cut short.
        if found is None and response.status == 200 and bytes(body[:100]).lstrip()[:1] in (b"{", b""):
            raise exceptions.ProtocolError
        return Received(response, found, body[:20_000].decode(errors="replace"))


def in_thread(work: Callable[[], Outcome]) -> Future[Outcome]:
    """Unlike a pool's, the thread does not keep a program that is stopped from ending."""
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _is_silence(error: Exception) -> bool:
    return isinstance(error, exceptions.TimeoutError) and not isinstance(error, exceptions.NewConnectionError)


def _certificates() -> ssl.SSLContext:
    """The computer's own, which hold an institute's, and the public ones, which a Mac's Python lacks."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
