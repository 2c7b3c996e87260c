"""Where a server is, and the secrets that open it. They are held in memory, and no message repeats them."""

import html
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import unquote

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from recommender.errors import UserError

ROOT = "/brapi/v2"
PORTS = {"http": 80, "https": 443}
HIDDEN = "[secret]"
_TELLING = 12
"""So many letters of a secret do not come together by chance."""
_EXAMPLE = f"https://breedbase.example.org{ROOT}"


def clean_address(typed: str) -> str:
    """The one spelling of a server's address. A wrong one is not repeated, since it may hold a secret."""
    typed = typed.strip()
    if re.search("[@?#]", typed):
        raise UserError(
            f"An address holds no user name, password, token or question mark. Type one like {_EXAMPLE}."
        )
    url = Url()
    with suppress(LocationParseError):
        url = parse_url(typed if "://" in typed else f"https://{typed}")
    if url.scheme not in PORTS or not url.host or len(typed) > 500 or re.search(r"[\s\\]", typed):
        raise UserError(f"That is not a server's address. Type one like {_EXAMPLE}.")
    start, _, version = (url.path or "").rstrip("/").partition("/brapi/")
    if version not in ("", "v2"):
        raise UserError(f"The address has to end in {ROOT}. Only version 2 of BrAPI is spoken.")
    port = None if url.port == PORTS[url.scheme] else url.port
    return Url(url.scheme, None, url.host, port, start.removesuffix("/brapi") + ROOT).url


def host_of(address: str, *, port: bool = True) -> str:
    """What messages call a server."""
    url = parse_url(address)
    return (url.netloc if port else url.host) or ""


def _is_private(address: str) -> bool:
    """Whether nobody on the way can read what is sent."""
    url = parse_url(address)
    with suppress(ValueError):
        return (
            url.scheme == "https"
            or url.host == "localhost"
            or ip_address(str(url.host).strip("[]")).is_loopback
        )
    return False


@dataclass(eq=False)
class Access:
    """With a password, the token is fetched, and fetched anew when it has run out."""

    address: str
    token: str = field(default="", repr=False)
    user: str = ""
    password: str = field(default="", repr=False)
    timeout: float = 30
    """How many seconds the server may stay silent."""

    def __post_init__(self) -> None:
        self.address = clean_address(self.address)
        self.token = checked_token(self.token)
        if bool(self.user) != bool(self.password):
            raise UserError("Give both a user name and a password, or neither.")
        if (self.token or self.password) and not _is_private(self.address):
            raise UserError(
                f"Nothing was sent. Anyone on the way could read a password or a token that goes to "
                f"{host_of(self.address)} over plain http. Use its https address."
            )

    def without_secrets(self, text: str) -> str:
        """An error may quote what was sent. Where it does so escaped or in part, none of it is repeated."""
        secrets = list(filter(None, (self.token, self.password)))
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
        said = _letters(text.replace(HIDDEN, ""))
        for own in map(_letters, secrets):
            if any(own[at : at + _TELLING] in said for at in range(max(len(own) - _TELLING, 0) + 1)):
                return HIDDEN
        return text


def without_token(body: bytearray, headers: Mapping[str, str]) -> bytearray:
    """A name that quoted the token would be stored. A very short token may be a name by chance."""
    token = headers.get("Authorization", "").removeprefix("Bearer ")
    written = json.dumps(token)[1:-1]
    for spelling in {written, written.replace("/", "\\/")} if len(token) >= _TELLING else ():
        body = body.replace(spelling.encode(), HIDDEN.encode())
    return body


def _letters(text: str) -> str:
    """Its letters and digits, without the escapes of an address, a page or JSON."""
    plain = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), html.unescape(unquote(text)))
    return "".join(filter(str.isalnum, plain)).lower()


def checked_token(pasted: str) -> str:
    token = re.sub(r"(?i)^bearer\s+", "", pasted.strip())
    if not re.fullmatch(r"[!-~]{0,16000}", token):
        raise UserError("The token has a space, a line break or a letter that no token has. Copy it again.")
    return token
