"""The ids of a design's plots, such as KXMQTB-2-101: the design's code, the site, and the plot's number.

With no vowel and no slash, no spreadsheet takes one for a number or a date, and Field Book accepts it.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_LENGTH = 6
_AS_TYPED = re.compile(
    rf"\W*([{_LETTERS}]{{{_LENGTH}}})[\W_]+(\d{{1,3}})[\W_]+(\d{{1,8}})\W*", re.IGNORECASE | re.ASCII
)


class DesignId(NamedTuple):
    code: str
    site: int
    plot: int


def design_code(layout: str) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in sha256(layout.encode()).digest()[:_LENGTH])


def design_id(code: str, site: int, plot: int) -> str:
    return f"{code}-{site}-{plot}"


def parse_design_id(cell: str) -> DesignId | None:
    """In any case, and with any dashes, spaces or quotation marks that a spreadsheet or a typist adds."""
    found = _AS_TYPED.fullmatch(cell)
    return DesignId(found[1].upper(), int(found[2]), int(found[3])) if found else None


def as_issued(cell: str) -> str:
    """Any other cell stays as it is."""
    return design_id(*found) if (found := parse_design_id(cell)) else cell


def are_design_ids(cells: Sequence[str]) -> bool:
    """Whether most of the first ones are."""
    first = [cell for cell in cells[:200] if cell]
    return 2 * sum(parse_design_id(cell) is not None for cell in first) > len(first)
