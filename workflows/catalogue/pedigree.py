"""Where lines come from: their families and parents as they were known in a year, and their ancestors."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from recommender.errors import UserError
from storage.database import Connection
from storage.formats import words
from storage.formats.pedigrees import parents_in
from storage.queries import crosses, lines
from storage.queries.cohort_data import Origin
from storage.queries.lines import Facts, Listing
from workflows.catalogue import spelling
from workflows.core.cache import cached
from workflows.core.workspace import Workspace

_PEDIGREE_HEADINGS = words.listed("pedigree parentage purdy cross abstammung kreuzung croisement genealogia")
_PLANNED_FAMILY = re.compile(r"BE(\d{4})?[ _-]([1-9]?\d{3})(?!\d)", re.IGNORECASE)
_UNKNOWN = {"", "na", "0 ", "unknown"}
Parents = tuple[str | None, str | None]


class Ancestor(NamedTuple):
    line: str
    generation: int
    """0 for the line itself, 1 for its parents."""
    female: str | None
    male: str | None
    family: str | None
    pedigree: str | None
    """As a file wrote it."""


@dataclass(frozen=True, eq=False)
class Pedigree:
    """By name. A parent is a line like any other, and a cross within a pedigree string is one too."""

    line_ids: Mapping[str, int]
    """Of the lines in the programme's files. The others are known only as ancestors."""
    origins: Mapping[str, Origin]
    parents: Mapping[str, Parents]
    """Female and male."""

    def line_named(self, name: str) -> str:
        """A name from an earlier time as the programme now spells it, or else as it is."""
        if name in self.line_ids:
            return name
        alike = self._by_loose_name.get(spelling.loose(name), [])
        return alike[0] if len(alike) == 1 else name

    @cached_property
    def _by_loose_name(self) -> dict[str, list[str]]:
        return spelling.grouped(self.line_ids, spelling.loose)

    def ancestors(self, name: str) -> Iterator[Ancestor]:
        """The line and then its ancestors, the nearest first, each once."""
        known = {*self.line_ids, *(parent for pair in self.parents.values() for parent in pair if parent)}
        if not (found := spelling.match([name], known).get(name)):
            raise UserError(f"The programme has no line named {name}. Check the spelling.")
        waiting, seen = deque([(found, 0)]), {found}
        while waiting:
            line, generation = waiting.popleft()
            parents = self.parents.get(line, (None, None))
            origin = self.origins.get(line, Origin())
            yield Ancestor(line, generation, *parents, origin.family, origin.pedigree)
            for parent in parents:
                if parent and parent not in seen:
                    seen.add(parent)
                    waiting.append((parent, generation + 1))


def origins_in(listings: Iterable[Listing], year: int | None = None) -> dict[int, Origin]:
    """By line id, the latest import's word standing. With a `year`, what later years say is passed over.

    Programmes fill in pedigrees for the lines that they kept, so a later one gives the decision away.
    """
    origins: dict[int, Origin] = {}
    # Sibs' listings share their facts, which are held here so that their ids stay theirs.
    steps: dict[tuple[Origin | None, int], tuple[Origin, Facts]] = {}
    for listing in listings:
        if listing.facts and (year is None or (listing.year or year) <= year):
            step = before, _ = origins.get(listing.line_id), id(listing.facts)
            if step not in steps:
                steps[step] = origin_after(before or Origin(), listing.facts), listing.facts
            origins[listing.line_id] = steps[step][0]
    return origins


def planned_family(year: int, number: int) -> str:
    """Unlike the usual X or C, its letters will not be mistaken for a family that the programme has named."""
    return f"BE{year or ''}-{number:03}"


def planned_family_in(text: str | None) -> str | None:
    """The name that `planned_family` could have given, which the text is or begins with."""
    found = _PLANNED_FAMILY.match(text or "")
    return planned_family(int(found[1] or 0), int(found[2])) if found else None


def with_planned_parents(
    connection: Connection, programme_id: int, origins: dict[int, Origin], listings: Iterable[Listing]
) -> dict[int, Origin]:
    """A line whose family, pedigree or name is a planned cross's has its parents, unless files give any."""
    planned = {
        each.family: each for each in crosses.read_crosses(connection, programme_id).values() if each.family
    }
    completed, unknown = {}, Origin()
    for listing in listings if planned else ():
        origin = origins.get(listing.line_id, unknown)
        named = (
            planned.get(planned_family_in(text) or "")
            for text in (origin.family, origin.pedigree, listing.name)
        )
        if (cross := next(filter(None, named), None)) and not any(parents_of(origin)):
            completed[listing.line_id] = Origin(
                origin.family or cross.family, cross.female, cross.male, origin.pedigree
            )
    return origins | completed


@cached
def load_pedigree(workspace: Workspace, year: int | None = None) -> Pedigree:
    with workspace.read() as connection:
        ids = lines.line_ids(connection, workspace.programme.id)
        spellings = lines.read_spellings(connection, workspace.programme.id)
        said = lines.read_listings(connection, workspace.programme.id)
        by_id = with_planned_parents(connection, workspace.programme.id, origins_in(said, year), said)
    origins = {name: by_id[line_id] for name, line_id in ids.items() if line_id in by_id}
    return Pedigree(ids, origins, _parents(origins, ids, spellings))


def parents_of(origin: Origin) -> Parents:
    """As written: in their own columns, or else in a pedigree string, which may be the family's name."""
    stated = origin.female_parent, origin.male_parent
    written = origin.pedigree or origin.family
    return stated if any(stated) or not written else parents_in(written) or stated


def origin_after(before: Origin, facts: Facts) -> Origin:
    female = facts.get("female_parent", before.female_parent)
    male = facts.get("male_parent", before.male_parent)
    named = before.family if before.family != _cross(before.female_parent, before.male_parent) else None
    texts = facts.get("texts", {})
    written = texts[heading] if texts and (heading := words.find(texts, _PEDIGREE_HEADINGS)) else None
    return Origin(
        facts.get("family") or named or _cross(female, male), female, male, written or before.pedigree
    )


def _cross(female: str | None, male: str | None) -> str | None:
    """The family of a line that has parents and no family name."""
    return f"{female} × {male or 'unknown'}" if female else None


def _parents(
    origins: Mapping[str, Origin], known: Iterable[str], spellings: Mapping[str, str]
) -> dict[str, Parents]:
    exact = {**spellings, **{name: name for name in known}}
    alike: dict[str, str | None] = {}
    for name in known:
        alike[spelling.loose(name)] = None if spelling.loose(name) in alike else name
    parents: dict[str, Parents] = {}

    def line_of(written: str | None) -> str | None:
        if written is None or spelling.loose(written) in _UNKNOWN:
            return None
        if written not in exact:
            crossed = parents_in(written)
            # Brackets tell crosses apart, so these never match by their letters alone.
            exact[written] = (
                written if crossed else alike.setdefault(spelling.loose(written), written) or written
            )
            if crossed:
                parents[written] = line_of(crossed[0]), line_of(crossed[1])
        return exact[written]

    pairs = {origin: parents_of(origin) for origin in set(origins.values())}
    for name, origin in sorted(origins.items()):
        female, male = (None if parent == name else parent for parent in map(line_of, pairs[origin]))
        if female or male:
            parents[name] = female, male
    return parents
