"""Putting JavaScript components on a page. The browser loads their modules as they are, without a build."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

COMPONENTS = Path(__file__).parent.parent
_MODULES = {
    path.relative_to(COMPONENTS).as_posix(): path.read_bytes() for path in sorted(COMPONENTS.glob("*/*.js"))
}
# Part of every address, so that a browser may keep modules for good and still never mix two releases.
_VERSION = sha256(b"".join(_MODULES.values())).hexdigest()[:12]


async def _module(request: Request) -> Response:
    source = _MODULES.get(request.path_params["module"])
    if source is None:
        return Response(status_code=404)
    kept = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(source, media_type="text/javascript", headers=kept)


# The server's base path is not known until it starts, so any will do.
MODULES_ROUTE = Route(f"/{{base:path}}scripts/{_VERSION}/{{module:path}}", _module)


def mount(module: str, styles: tuple[str, ...], key: str, data: dict[str, Any]) -> None:
    """Run the module's default export with `data`. Files are named from `pages/components`."""
    # Relative to the page, like Streamlit's own scripts, so that it holds behind a proxy.
    # On two lines, or Streamlit would take it for the name of a file.
    loader = f"""const address = new URL("scripts/{_VERSION}/{module}", document.baseURI);
        export default (await import(address)).default;"""
    component: Callable[..., object] = st.components.v2.component(
        Path(module).stem, js=loader, css=_css(styles) or None
    )
    component(key=_versioned(key), data=data, on_request_change=lambda: None)


def request_of(key: str) -> dict[str, Any]:
    """What the component with that key last sent."""
    return dict(st.session_state.get(_versioned(key), {}).get("request") or {})


def _versioned(key: str) -> str:
    """In a tab that stays open through an upgrade, the new component replaces the old one."""
    return f"{key}-{_VERSION}"


@cache
def _css(styles: tuple[str, ...]) -> str:
    return "\n".join((COMPONENTS / name).read_text(encoding="utf-8") for name in styles)
