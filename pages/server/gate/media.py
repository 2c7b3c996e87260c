"""Who may fetch a download. Streamlit serves each at an address that knows nothing of programmes.

So a download's media type says whose it is, and the guard reads that before any of it is sent.
"""

import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import Message, Send

from pages.server.gate import policy
from storage.queries.people import Person, Role
from workflows.admin import team

_LABEL = re.compile(rf"; programme=(\d+); right=({'|'.join(Role)})")


def labelled(media_type: str, programme_id: int, needs: Role) -> str:
    return f"{media_type}; programme={programme_id}; right={needs}"


def checking(person: Person, send: Send) -> Send:
    """Sends a refusal in place of a download that is not for this person, or that has no label."""
    refused = False

    async def checked(message: Message) -> None:
        nonlocal refused
        if message["type"] == "http.response.start":
            headers = Headers(raw=message["headers"])
            is_download = headers.get("content-disposition", "").startswith("attachment")
            refused = is_download and not await run_in_threadpool(_is_for, person, headers["content-type"])
            if refused:
                await send({"type": "http.response.start", "status": 403, "headers": []})
                await send({"type": "http.response.body"})
        if not refused:
            await send(message)

    return checked


def _is_for(person: Person, media_type: str) -> bool:
    label = _LABEL.search(media_type)
    return label is not None and team.may(policy.database(), person, int(label[1]), Role(label[2]))
