"""The gate in front of the server. Streamlit hands out downloads and takes uploads without asking the app."""

import time
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pages.server.gate import media, passwords, policy, provider
from pages.server.gate.policy import Way
from recommender.errors import UserError
from storage.database import StorageError
from storage.queries.people import Person
from workflows.admin import signing_in

RECHECK_SECONDS = 2
SIGN_IN_HEADER = "Breeders-Eye-Sign-In"
"""As .streamlit/config.toml names it."""
# Streamlit's own code and settings, which hold nothing of the programme's.
PUBLIC = ("static/", "_stcore/health", "_stcore/host-config")
# With a provider, the app's script draws the way to it, and admits nobody else.
FOR_SIGNING_IN = ("", "_stcore/stream", "auth/login", "auth/logout", "oauth2callback")


class Guard:
    """ASGI middleware. It refuses every request that it has no reason to let through."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._home = f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._start(scope, receive, send)
            return
        path = f"{scope['path']}/".removeprefix(self._home).removesuffix("/")
        if path.startswith(PUBLIC):
            await self._app(scope, receive, send)
            return
        asking, person = HTTPConnection(scope), None
        try:
            way, person = await run_in_threadpool(_identify, asking)
            answer = await self._answer(path, asking, receive, way, person)
        except HTTPException as error:
            answer = Response(status_code=error.status_code)
        except UserError as error:
            unnamed = "The database cannot be used just now. Tell whoever runs this server."
            answer = passwords.notice(unnamed if policy.is_exposed() else str(error), 503)
        if scope["type"] == "http":
            await (answer or self._app)(scope, receive, media.checking(person, send) if person else send)
        elif answer:
            await WebSocketClose()(scope, receive, send)
        else:
            MutableHeaders(scope=scope)[SIGN_IN_HEADER] = asking.cookies.get(passwords.COOKIE, "")
            await self._app(scope, _while_admitted(asking, receive, send), send)

    async def _start(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            policy.check_before_serving()
        except UserError as error:
            await receive()
            await send({"type": "lifespan.startup.failed", "message": str(error)})
        else:
            await self._app(scope, receive, send)

    async def _answer(
        self, path: str, asking: HTTPConnection, receive: Receive, way: Way, person: Person | None
    ) -> Response | None:
        """What is sent in place of what was asked for; None lets the request through."""
        origin = asking.headers.get("origin")
        # Streamlit would trust a page from any port of this machine.
        if origin and path != "oauth2callback" and urlsplit(origin).netloc != asking.headers.get("host"):
            return passwords.notice(
                "Another site asked for this, or a proxy has changed the Host header.", 403
            )
        if way == Way.OPEN:
            local = asking.client and policy.are_loopback([asking.client.host, asking.url.hostname])
            return (
                None
                if local
                else passwords.notice("Without sign-in, the app serves its own machine only.", 403)
            )
        if asking.scope["type"] == "http":
            request = Request(asking.scope, receive)
            if way == Way.PASSWORD and passwords.is_submission(request):
                return await passwords.submit(request)
            if way == Way.PASSWORD and not person:
                return passwords.form(request)
            is_page = "text/html" in request.headers.get("accept", "") and path not in FOR_SIGNING_IN[1:]
            if way == Way.PROVIDER and is_page and (detour := provider.detour(request, self._home, person)):
                return detour
        return (
            None if person or (way == Way.PROVIDER and path in FOR_SIGNING_IN) else Response(status_code=403)
        )


def _identify(asking: HTTPConnection) -> tuple[Way, Person | None]:
    way = policy.way_in()
    if way == Way.PROVIDER:
        return way, signing_in.person_with_claims(policy.database(), provider.claims(asking.cookies))
    cookie = asking.cookies.get(passwords.COOKIE) if way == Way.PASSWORD else None
    return way, signing_in.person_with_cookie(policy.database(), cookie) if cookie else None


def _while_admitted(asking: HTTPConnection, receive: Receive, send: Send) -> Receive:
    """Ends an open tab's connection once its person is signed out or removed, or sign-in is turned on."""
    checked_at = 0.0
    was_in = not policy.has_provider()

    async def checked() -> Message:
        nonlocal checked_at, was_in
        message = await receive()
        if message["type"] == "websocket.receive" and time.monotonic() - checked_at > RECHECK_SECONDS:
            # Without the database nothing can be done anyway, and the screen should be able to say so.
            with suppress(StorageError):
                way, person = await run_in_threadpool(_identify, asking)
                is_in = way == Way.OPEN or person is not None
                if was_in and not is_in:
                    await send({"type": "websocket.close", "code": 1008})
                    return {"type": "websocket.disconnect", "code": 1008}
                checked_at, was_in = time.monotonic(), is_in
        return message

    return checked
