"""What `st.login` leaves to do outside the app's script."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from storage.queries.people import Person

WANTED_COOKIE = "breeders_eye_wanted"


def claims(cookies: Mapping[str, str]) -> dict[str, Any]:
    """What `st.user` holds for this browser. Streamlit has no public way to ask it of a plain request."""
    # Private names: only those who use a provider depend on them, and the `oidc` extra pins their release.
    from streamlit.auth_util import get_cookie_with_chunks
    from streamlit.web.server.server_util import get_cookie_secret
    from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
    from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

    def verified(name: str) -> bytes | None:
        if name not in cookies:
            return None
        return decode_signed_value(get_cookie_secret(), name, cookies[name].encode("latin-1"))

    found: dict[str, Any] = json.loads(get_cookie_with_chunks(verified, USER_COOKIE_NAME) or "{}")
    return found


def detour(request: Request, home: str, signed_in: Person | None) -> Response | None:
    """Signing in always ends on the first page, so a deep link is put by until then."""
    asked = f"{request.url.path.removeprefix(home)}?{request.url.query}"
    if not signed_in and asked != "?":
        response = RedirectResponse(home)
        response.set_cookie(WANTED_COOKIE, quote(asked, safe=""), max_age=600, httponly=True)
        return response
    if signed_in and asked == "?" and WANTED_COOKIE in request.cookies:
        # Beginning with "./", it cannot name another site.
        response = RedirectResponse(f"./{unquote(request.cookies[WANTED_COOKIE])}")
        response.delete_cookie(WANTED_COOKIE)
        return response
    return None
