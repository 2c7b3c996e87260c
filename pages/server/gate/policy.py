"""Whether this server asks people to sign in, and how."""

import os
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from importlib import import_module
from ipaddress import ip_address

import streamlit as st

from pages.server.gate import provider
from recommender.errors import UserError
from storage.database import Database
from workflows.admin.team import has_people

SHORTEST_COOKIE_SECRET = 32


class Way(Enum):
    OPEN = auto()
    PASSWORD = auto()
    PROVIDER = auto()


_open = cache(Database)


def database() -> Database:
    """The one that this server serves."""
    return _open(os.environ.get("BREEDERS_EYE_DATABASE"))


def way_in() -> Way:
    if has_provider():
        return Way.PROVIDER
    return Way.PASSWORD if is_exposed() or has_people(database()) else Way.OPEN


def has_provider() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def is_exposed() -> bool:
    """Whether other machines can get here: directly, or through a proxy under another host name."""
    hosts = st.get_option("server.allowedHosts")
    return not (hosts and are_loopback([st.get_option("server.address"), *hosts]))


def are_loopback(hosts: Iterable[str | None]) -> bool:
    try:
        return all(host == "localhost" or ip_address(host or "").is_loopback for host in hosts)
    except ValueError:
        return False


def check_database(*, exposed: bool) -> None:
    """Raise unless it opens and, where others could reach it, has someone who can sign in."""
    if not has_people(database()) and exposed:
        raise UserError(
            "The app has not started: to serve other machines it needs sign-in, and nobody may sign in yet. "
            "Add the first person with: breeders-eye people add LOGIN"
        )


def check_before_serving() -> None:
    check_database(exposed=is_exposed() or has_provider())
    if has_provider():
        try:
            import_module("authlib")
            provider.claims({})
        except ImportError:
            raise UserError(
                "Sign-in through a provider needs other libraries: pip install 'breeders-eye[oidc]'"
            ) from None
        if len(str(st.secrets["auth"].get("cookie_secret", ""))) < SHORTEST_COOKIE_SECRET:
            raise UserError(
                "Whoever guesses cookie_secret in secrets.toml can sign in as anybody. "
                f"Make it {SHORTEST_COOKIE_SECRET} random characters or more."
            )
