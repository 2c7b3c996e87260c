"""When two spellings are one name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from storage.formats.names import loose, roughly_like

__all__ = ["KnownNames", "loose", "match", "match_samples"]

_LAB_SUFFIX = re.compile(r"[:|]|\.(?:CEL|GType|sorted|bam|fastq|fq)(?![a-z])", re.IGNORECASE)
# R puts an X before a digit, and PLINK the family, which is the name again unless one was given.
_PREFIX = re.compile(r"^X(?=\d)|^(.+)_(?=\1$)")


class KnownNames(frozenset[str]):
    """Names that several files are matched with, and that are grouped only once for all of them."""

    @cached_property
    def groups(self) -> dict[Callable[[str], str], dict[str, list[str]]]:
        return {}


def match(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Each name's known name: the same, or the only one that differs in case and punctuation alone."""
    found = {name: name for name in names if name in known}
    return found | _one_to_one(names, known, found, loose)


def resolve(
    names: Collection[str], told: Mapping[str, str], known: Collection[str], remembered: Mapping[str, str]
) -> dict[str, str]:
    """What each name in one file stands for: as `told`, as `remembered`, as `match` finds, or itself.

    A name that is told to be itself matches no other.
    """
    meant = {
        name: told.get(name) or (name if name in known else remembered.get(name, name)) for name in names
    }
    found = match(set(meant.values()), known)
    return {name: name if told.get(name) == name else found.get(each, each) for name, each in meant.items()}


def match_samples(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Like `match`, and also past what labs and programs do to names. Suffixed samples may share a line."""
    found = match(names, known)
    if len(found) == len(names):
        return found
    found |= _one_to_one(names, known, found, _unprefixed)
    for name, line in _one_to_one(names, known, found, _run_together).items():
        ours, theirs = _breaks(name), _breaks(line)
        if ours <= theirs or theirs <= ours:
            found[name] = line
    suffixed = [name for name in names if name not in found and _LAB_SUFFIX.search(name)]
    by_key = _known_by(known, loose) if suffixed else {}
    for name in suffixed:
        for stem in _stems(name):
            lines = [stem] if stem in known else by_key.get(loose(stem), [])
            if len(lines) == 1:
                found[name] = lines[0]
                break
    return found


def _one_to_one(
    names: Collection[str], known: Collection[str], found: dict[str, str], key: Callable[[str], str]
) -> dict[str, str]:
    left = grouped((name for name in names if name not in found), key) if known else {}
    if left and key is loose and not isinstance(known, KnownNames):
        known = roughly_like([name for group in left.values() for name in group], known)
    by_key = _known_by(known, key) if left else {}
    taken = set(found.values())
    return {
        group[0]: lines[0]
        for shared, group in left.items()
        if len(group) == 1 and len(lines := by_key.get(shared, [])) == 1 and lines[0] not in taken
    }


def _known_by(known: Collection[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    held = known.groups if isinstance(known, KnownNames) else {}
    if key not in held:
        held[key] = grouped(known, key)
    return held[key]


def _unprefixed(name: str) -> str:
    return loose(_PREFIX.sub("", name))


def grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    groups.pop("", None)
    return groups


def _run_together(name: str) -> str:
    """Nothing for a name of digits alone, since 1.10 is not 110."""
    return loose(name).replace(" ", "") if any(map(str.isalpha, name)) else ""


def _breaks(name: str) -> set[int]:
    """Where the numbers end, counted in the name run together."""
    ends = [place for place, character in enumerate(loose(name)) if character == " "]
    return {place - count for count, place in enumerate(ends)}


def _stems(name: str) -> Iterator[str]:
    """The name cut at each suffix, longest first."""
    return (name[: found.start()].strip() for found in reversed(list(_LAB_SUFFIX.finditer(name))))


def without_season(line: str) -> str:
    """The name in the files, of a line that is called "101 (2025)" because an earlier one is "101"."""
    return line.rpartition(" (")[0] if line.endswith(")") and " (" in line else line
