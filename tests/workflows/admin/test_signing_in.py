from datetime import timedelta

import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.admin import signing_in, team
from workflows.admin.signing_in import person_with_claims, person_with_cookie, sign_in
from workflows.core.workspace import LocalOwner, NotAllowedError

LOGIN = "kim@example.org"


@pytest.fixture
def password(database, monkeypatch):
    monkeypatch.setattr(signing_in, "_hasher", PasswordHasher.from_parameters(CHEAPEST))
    team.add_person(database, LocalOwner(), LOGIN)
    return signing_in.reset_password(database, LocalOwner(), LOGIN)


def test_a_sign_in_lasts_until_signing_out_a_new_password_or_its_time(database, password, monkeypatch):
    first, second = (sign_in(database, " Kim@Example.org", password, "") for _ in range(2))
    signing_in.sign_out(database, first)
    assert person_with_cookie(database, first) is None
    kim = person_with_cookie(database, second)
    signing_in.change_password(database, kim, password, "barley in the wind")
    assert person_with_cookie(database, second) is None
    monkeypatch.setattr(signing_in, "SIGN_IN_LASTS", timedelta())
    assert person_with_cookie(database, sign_in(database, LOGIN, "barley in the wind", "")) is None


def test_a_wrong_login_and_a_wrong_password_look_the_same(database, password):
    team.add_person(database, LocalOwner(), "without a password")
    for login, guess in [(LOGIN, ""), ("nobody", password), ("without a password", ""), ("\0", "\0")]:
        with pytest.raises(NotAllowedError, match=r"^The login or the password is wrong\.$"):
            sign_in(database, login, guess, "")


@on_sqlite
def test_guessing_is_held_up_without_locking_the_person_out_elsewhere(database, password):
    for guess in range(signing_in.MOST_FAILURES):
        with pytest.raises(NotAllowedError, match="wrong"):
            sign_in(database, LOGIN, str(guess), "one machine")
    with pytest.raises(NotAllowedError, match="Too many tries"):
        sign_in(database, LOGIN, password, "one machine")
    assert sign_in(database, LOGIN, password, "another")


@on_sqlite
def test_changing_a_password_needs_the_old_one_and_a_long_new_one(database, password):
    kim = person_with_claims(database, {"email": LOGIN})
    with pytest.raises(UserError, match="at least 12"):
        signing_in.change_password(database, kim, password, "short")
    with pytest.raises(NotAllowedError):
        signing_in.change_password(database, kim, "a guess", "barley in the wind")


@on_sqlite
def test_the_database_holds_neither_password_nor_cookie(database, password):
    cookie = sign_in(database, LOGIN, password, "")
    database.close()
    stored = database.file.read_bytes()
    assert [text.encode() in stored for text in (LOGIN, password, cookie)] == [True, False, False]


@on_sqlite
@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"email": "Kim@Example.org", "email_verified": True}, True),
        ({"email": LOGIN}, True),
        ({"email": LOGIN, "email_verified": False}, False),
        ({"email": LOGIN, "email_verified": "false"}, False),
        ({"email": "\N{KELVIN SIGN}im@example.org"}, False),
        ({"email": "other@example.org", "name": LOGIN}, False),
        ({}, False),
    ],
)
def test_a_provider_admits_listed_addresses_that_it_does_not_doubt(database, password, claims, admitted):
    assert bool(person_with_claims(database, claims)) == admitted


def guess_wrong(database, *addresses):
    for guess in range(signing_in.MOST_FAILURES):
        with pytest.raises(NotAllowedError, match="wrong"):
            sign_in(database, LOGIN, str(guess), *addresses)


@on_sqlite
def test_behind_a_proxy_only_the_client_that_guessed_is_held_up(database, password):
    guess_wrong(database, "proxy", "one desk")
    assert sign_in(database, LOGIN, password, "proxy", "another desk")
    with pytest.raises(NotAllowedError, match="Too many tries"):
        sign_in(database, LOGIN, password, "proxy", "one desk")


@on_sqlite
def test_naming_ever_new_clients_does_not_give_endless_tries(database, password):
    for client in range(signing_in.MOST_FAILURES_THROUGH_A_PROXY // signing_in.MOST_FAILURES):
        guess_wrong(database, "one machine", str(client))
    with pytest.raises(NotAllowedError, match="Too many tries"):
        sign_in(database, LOGIN, password, "one machine", "yet another")


@on_sqlite
def test_a_new_password_ends_a_lockout(database, password):
    guess_wrong(database, "one machine")
    assert sign_in(database, LOGIN, signing_in.reset_password(database, LocalOwner(), LOGIN), "one machine")
