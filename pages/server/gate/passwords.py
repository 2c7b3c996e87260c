"""The sign-in form. It stands in for whichever page was asked for, so a deep link survives it."""

from contextlib import suppress
from html import escape
from ipaddress import ip_address
from pathlib import Path
from string import Template

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pages.server.gate.policy import are_loopback, database
from workflows.admin import signing_in
from workflows.core.workspace import NotAllowedError

COOKIE = "breeders_eye_sign_in"
FOLDER = Path(__file__).parent
LARGEST_FIELD = 4096
_UNENCRYPTED = "This connection is not encrypted. Sign in only on a network that you trust."


def is_submission(request: Request) -> bool:
    return request.method == "POST" and "form-urlencoded" in request.headers.get("content-type", "")


def form(request: Request, message: str = "", login: str = "") -> Response:
    scheme = request.headers.get("x-forwarded-proto", request.url.scheme)
    private = scheme == "https" or are_loopback([request.url.hostname])
    return _page(message or ("" if private else _UNENCRYPTED), 401, login=login, hidden="")


def notice(message: str, status: int) -> Response:
    """The same page without its form."""
    return _page(message, status, login="", hidden="hidden")


async def submit(request: Request) -> Response:
    """Sign in or out, and ask for the same address again."""
    fields = await request.form(max_fields=2, max_part_size=LARGEST_FIELD)
    response = RedirectResponse(f"?{request.url.query}", status_code=303)
    if "login" not in fields:
        await run_in_threadpool(signing_in.sign_out, database(), request.cookies.get(COOKIE, ""))
        response.delete_cookie(COOKIE)
        return response
    login, password = str(fields["login"]), str(fields.get("password"))
    try:
        cookie = await run_in_threadpool(
            signing_in.sign_in, database(), login, password, *_addresses(request)
        )
    except NotAllowedError as error:
        return form(request, str(error), login)
    lasts = int(signing_in.SIGN_IN_LASTS.total_seconds())
    # Behind a proxy only the browser knows that the connection is encrypted.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, cookie, max_age=lasts, httponly=True, samesite="lax", secure=secure)
    return response


def _addresses(request: Request) -> tuple[str, str]:
    """Who connected and, if that may be a proxy, for whom. In Docker, everyone comes from one address."""
    source = request.client.host if request.client else ""
    # A proxy adds its client last, after whatever that client has claimed.
    named = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
    with suppress(ValueError):
        if not ip_address(source).is_global:
            return source, str(ip_address(named))
    return source, ""


def _page(message: str, status: int, *, login: str, hidden: str) -> Response:
    template = Template((FOLDER / "form.html").read_text(encoding="utf-8"))
    logo = (FOLDER.parents[1] / "components" / "eye.svg").read_text(encoding="utf-8")
    html = template.substitute(logo=logo, message=escape(message), login=escape(login), hidden=hidden)
    return HTMLResponse(html, status, {"Cache-Control": "no-store", "X-Frame-Options": "DENY"})
