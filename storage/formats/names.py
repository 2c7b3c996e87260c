"""What the names of lines look like, and when two in one file are the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from storage.formats import words

if TYPE_CHECKING:
    from storage.formats.table import SheetTable

_PIECE = re.compile(r"\d+|[^\W\d_]+|\+")
_MARKS = re.compile(r"[^\w\n]|_")
_DIGITS = re.compile(r"\d+")
_BRACKETED = re.compile(r"(.+?) *[(\[](\w{2,})\.?[)\]]")


def loose(name: str) -> str:
    """A name without case or punctuation. Numbers stay apart, so that W1-11 is not W11-1."""
    pieces = _PIECE.findall(unicodedata.normalize("NFKC", name).casefold())
    return "".join(f"{piece} " if piece.isdigit() else piece for piece in pieces)


def roughly_like(names: Collection[str], known: Collection[str]) -> list[str]:
    """The few known names that may have the `loose` form of one of these."""
    keys = set(_rough_keys(names))
    return [name for name, key in zip(known, _rough_keys(known), strict=False) if key in keys]


def _rough_keys(names: Collection[str]) -> list[str]:
    """Letters and digits alone, for all names at once."""
    text = "\n".join(name.replace("\n", " ") for name in names)
    return _MARKS.sub("", unicodedata.normalize("NFKC", text).casefold()).split("\n")


def pattern(name: str) -> str:
    """What a numbered name shares with its sisters: WW24-017 is "ww#-#". Other names are their own."""
    return _DIGITS.sub("#", name.casefold()) if "%" not in name else name


def style(name: str) -> tuple[int, bool, bool, bool]:
    """A rougher likeness, which Alba has with Corin and not with EARLY GROUP."""
    numbered = _DIGITS.search(name) is not None
    return min(name.count(" "), 4), numbered, not numbered and name.isupper(), not numbered and name.istitle()


def as_check(name: str) -> str:
    """Alba for "Alba (check)", and "" for a name without such a mark."""
    found = name.endswith((")", "]")) and _BRACKETED.fullmatch(name)
    return found[1] if found and words.names_a_check(found[2]) else ""


def one_spelling(table: "SheetTable", column: str) -> list[str]:
    """The column's names, with those that differ in case and punctuation alone spelt the commonest way.

    Names stay apart if the programme has them as different lines, or the breeder keeps one by name.
    """
    # A name may be wrapped by hand in its cell.
    cells = [cell if cell.isprintable() else " ".join(cell.split()) for cell in table.columns[column]]
    hints = table.hints
    kept = set(hints.keep)
    groups = defaultdict(list)
    counts = Counter(cells)
    # A rough key for all names at once finds the few that are worth comparing.
    rough = _rough_keys(counts)
    shared = Counter(rough)
    alike = [name for name, key in zip(counts, rough, strict=False) if shared[key] > 1]
    for name in sorted(alike, key=lambda name: -counts[name]):
        if name not in kept and any(map(str.isalpha, name)):
            groups[loose(name)].append(name)
    usual: dict[str, str] = {}
    for group in groups.values():
        known = [name for name in group if name in hints.known_lines]
        if len(known) < 2:
            usual |= dict.fromkeys(group, (known or group)[0])
    if changed := [f'"{name}" as "{line}"' for name, line in usual.items() if name != line]:
        table.assumed.append(
            f"Names that differ only in spelling were read alike: {words.some(changed, 12)}."
        )
    return [usual.get(cell, cell) for cell in cells] if changed else cells


def one_label(table: "SheetTable", cells: list[str]) -> list[str]:
    """A site, family or trait that was typed in several ways, in the commonest of them."""
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(words.folded(cell), cell) for cell, _ in Counter(cells).most_common()
    }
    if changed := [f'"{cell}" as "{usual}"' for cell, usual in spelling.items() if cell != usual]:
        table.assumed.append(f"Spellings were read alike: {words.some(changed)}.")
    return [spelling[cell] for cell in cells]
