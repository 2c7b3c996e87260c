"""Reading what a server sent. Any field may be absent, null or of another type, and text stays text."""

import json
import re
from sys import intern
from typing import Any

import jiter

from recommender.errors import UserError

Json = dict[str, Any]

_LONGEST_TEXT = 4000
_MOST_ITEMS = 10_000_000
"""In one reply. Unpacked, an item takes many times the bytes that it came in."""
_MARKUP = re.compile(r"<(script|style)\b.*?</\1>|<[^<>]*>", re.DOTALL | re.IGNORECASE)


class ServerError(UserError):
    """Whatever went wrong between here and a server."""


class RefusedError(ServerError):
    """The server answered, and not with what was asked for."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_absent(self) -> bool:
        return self.status in (404, 405, 501)


def parse(body: bytes | bytearray) -> Json | None:
    """None for anything but a JSON object."""
    if len(body) > _MOST_ITEMS and sum(map(body.count, (b",", b"[", b"{"))) > _MOST_ITEMS:
        raise ServerError(
            f"The server sent more than {_MOST_ITEMS:,} items in one reply, which is the limit."
        )
    try:
        found = _loaded(bytes(body))
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _loaded(body: bytes) -> object:
    """jiter makes each repeated text once, which is three times as fast for a page of marker calls."""
    try:
        return jiter.from_json(body)
    except ValueError:
        # It refuses a byte order mark, and an emoji that a server has cut in half.
        return json.loads(body)


def complaint(reply: Json) -> str | None:
    """What the reply's status calls an error, if it has one."""
    errors = [
        str(each.get("message") or "")
        for each in objects(part(reply, "metadata"), "status")
        if text(each, "messageType").upper() == "ERROR"
    ]
    return " ".join(errors) if errors else None


def quotable(said: str) -> str:
    """The start of an error's page or text, for a message."""
    return _printable(_MARKUP.sub(" ", said[:5000]))[:200]


def part(row: Json, name: str) -> Json:
    found = row.get(name)
    return found if isinstance(found, dict) else {}


def several(row: Json, name: str) -> list[Any]:
    """Servers give a list for one thing, and one thing for a list."""
    found = row.get(name)
    return found if isinstance(found, list) else [] if found is None else [found]


def objects(row: Json, name: str) -> list[Json]:
    return [each for each in several(row, name) if isinstance(each, dict)]


def texts(row: Json, name: str) -> list[str]:
    return list(filter(None, map(as_text, several(row, name))))


def text(row: Json, name: str) -> str:
    return as_text(row.get(name))


def as_text(value: object) -> str:
    """On one line, and "" for null. Names and ids recur in every row, so each is held once."""
    if not isinstance(value, str):
        return str(value) if isinstance(value, int | float) else ""
    if len(value) > _LONGEST_TEXT:
        raise ServerError(
            f"The server sent a name or a value of over {_LONGEST_TEXT:,} letters, which is the limit."
        )
    return intern(value.strip() if value.isprintable() else _printable(value))


def count(row: Json, name: str) -> int | None:
    written = text(row, name)
    return int(written) if written.isdecimal() and len(written) < 19 else None


def _printable(value: str) -> str:
    # Control characters would steer a terminal, and some cannot be stored.
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]", " ", value).split())
