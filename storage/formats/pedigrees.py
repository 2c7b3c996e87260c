"""Pedigree strings: Purdy's slashes, backcross doses, brackets, and the signs for "crossed with"."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST = 2000
DEEPEST = 60

_SAME_SIGNS = str.maketrans({"[": "(", "{": "(", "]": ")", "}": ")", "\u00d7": " x ", "\u2715": " x "})
# Signs in the order in which they are tried. A bare x needs a digit or bracket beside it, as in B73xMo17,
# because Tx303 is a name. A star beside a small number is the dose of a backcross.
_SIGNS = (
    re.compile(r" x (?!/)"),
    re.compile(r" X (?!/)|(?<=[0-9)])x(?=[A-Z(])|(?<=\)) ?x|(?<=[A-Z ])x ?(?=\()"),
    re.compile(r"\*"),
)
_DOSE = re.compile(r"\* ?[1-9][0-9]?(?= ?(?:/|$|[xX] ))|(?:^|(?<=/)|(?<=/ )|(?<= [xX] ))[1-9][0-9]? ?\*")
_SLASHES = re.compile(r"/ ?(?P<order>[2-9]|[1-3][0-9]) ?/(?!/)|/+")
# The slash of a year and a serial number (TMS98/0581, 96/1089A) or of a numbered selection (Sel12/3).
_SLASH_IN_NAME = re.compile(
    r"(?:(?<![0-9])[0-9]{2}/[0-9]{3,5}[A-Za-z]?|[0-9]/0[0-9]+|[A-Za-z] ?[0-9]+/[0-9]{1,2}(?! ?/[^/]| ?\*))"
    r"(?= ?(?:$|[/*(]))"
)
_DOSE_AFTER = re.compile(r"(?P<parent>.+?) ?\* ?(?P<dose>[1-9][0-9]?)")
_DOSE_BEFORE = re.compile(r"(?P<dose>[1-9][0-9]?) ?\* ?(?P<parent>.+)")
_UNKNOWN = re.compile(r"n/a|#n/a|(?:na|\?|-|0|unknown) ?/ ?(?:na|\?|-|0|unknown)", re.IGNORECASE)


class _UnreadableError(ValueError):
    pass


class _Parent(NamedTuple):
    spelling: str
    parents: tuple[str, str] | None = None
    depth: int = 0


@lru_cache(maxsize=4096)
def parents_in(written: str) -> tuple[str, str] | None:
    """The female and the male of the last cross; None for a plain name or a string that cannot be read.

    A parent that is itself a cross is spelt "(A x B) x C", however it was written. A/B/C does not say which
    cross came last, so it cannot be read.
    """
    if len(written) > LONGEST:
        return None
    text = " ".join(written.translate(_SAME_SIGNS).split())
    if _UNKNOWN.fullmatch(text):
        return None
    try:
        return _read(text, 0).parents
    except _UnreadableError:
        return None


def _read(text: str, depth: int) -> _Parent:
    text = text.strip()
    if not text or depth > 2 * DEEPEST:
        raise _UnreadableError
    outside = _outside_brackets(text)
    if re.fullmatch(r"\(_*\)", outside):
        return _read(text[1:-1], depth + 1)
    sign = _last_cross(outside)
    if sign is None:
        if "*" in outside:
            raise _UnreadableError
        return _Parent(text)
    left, female_dose = _dosed(text[: sign.start()], _DOSE_AFTER, _DOSE_BEFORE)
    right, male_dose = _dosed(text[sign.end() :], _DOSE_BEFORE, _DOSE_AFTER)
    female, male = _read(left, depth + 1), _read(right, depth + 1)
    # 10/11/12 is no eleventh cross: a numbered cross has earlier ones in it.
    numbered = sign.groupdict().get("order")
    if min(female_dose, male_dose) > 1 or (numbered and not (female.parents or male.parents)):
        raise _UnreadableError
    cross = _crossed(female, male)
    for _ in range(female_dose - 1):
        cross = _crossed(female, cross)
    for _ in range(male_dose - 1):
        cross = _crossed(cross, male)
    return cross


def _outside_brackets(text: str) -> str:
    """The text at its own length, with whatever stands inside brackets blanked out."""
    shown, opened = [], 0
    for character in text:
        opened -= character == ")"
        if opened < 0:
            raise _UnreadableError
        shown.append("_" if opened else character)
        opened += character == "("
    if opened:
        raise _UnreadableError
    return "".join(shown)


def _last_cross(outside: str) -> re.Match[str] | None:
    outside = _SLASH_IN_NAME.sub(lambda name: name[0].replace("/", "_"), outside)
    without_doses = _DOSE.sub(lambda dose: "_" * len(dose[0]), outside)
    signs = next((found for sign in _SIGNS if (found := list(sign.finditer(without_doses)))), None)
    if signs is None:
        slashes = list(_SLASHES.finditer(outside))
        last = max(map(_order, slashes), default=0)
        signs = [slash for slash in slashes if _order(slash) == last]
    if len(signs) > 1:
        raise _UnreadableError
    return signs[0] if signs else None


def _order(slash: re.Match[str]) -> int:
    return int(slash["order"] or len(slash[0]))


def _dosed(side: str, inner: re.Pattern[str], outer: re.Pattern[str]) -> tuple[str, int]:
    """One side of a cross, and how many times it was a parent.

    A dose next to the sign counts for the whole side, as in A/B*2//C. At the far end, as in C//A/B*2,
    it belongs to the nearest parent alone.
    """
    side = side.strip()
    if found := inner.fullmatch(side):
        return found["parent"], int(found["dose"])
    if (found := outer.fullmatch(side)) and _last_cross(_outside_brackets(found["parent"])) is None:
        return found["parent"], int(found["dose"])
    return side, 1


def _crossed(female: _Parent, male: _Parent) -> _Parent:
    spelling = " x ".join(f"({side.spelling})" if side.parents else side.spelling for side in (female, male))
    depth = max(female.depth, male.depth) + 1
    if len(spelling) > LONGEST or depth > DEEPEST:
        raise _UnreadableError
    return _Parent(spelling, (female.spelling, male.spelling), depth)
