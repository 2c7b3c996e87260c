"""Seeing and settling the marker samples whose names match no line."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import lines, markers
from workflows.catalogue.spelling import loose
from workflows.core.workspace import Workspace
from workflows.importing import samples

NAME_COLUMNS = ("sample", "line", "status")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_ALIKE = 0.75
_SHORTLIST = 10
_COMMON = 200
"""A run of letters in more names than this says nothing about which is meant."""


@dataclass(frozen=True)
class Names:
    respelt: dict[str, str]
    """The line of each sample that is spelt differently."""
    unmatched: list[str]
    """Samples that belong to no line in any table."""
    ungenotyped: list[str]
    """Lines in a table that have no sample."""

    @property
    def rows(self) -> list[tuple[str, str, str]]:
        """Under `NAME_COLUMNS`."""
        return [
            *((name, "", "no line") for name in self.unmatched),
            *(("", line, "no sample") for line in self.ungenotyped),
            *((name, line, "matched") for name, line in self.respelt.items()),
        ]


def compare_names(workspace: Workspace) -> Names:
    with workspace.read() as connection:
        listed = lines.line_ids(connection, workspace.programme.id, listed=True)
        owner = {
            sample.name: sample.line
            for panel in markers.list_panels(connection, workspace.programme.id)
            for sample in markers.read_samples(connection, panel.import_id)
        }
    return Names(
        respelt={name: line for name, line in sorted(owner.items()) if name != line},
        unmatched=sorted(name for name, line in owner.items() if line not in listed),
        ungenotyped=sorted(listed.keys() - owner.values()),
    )


def suggest(names: list[str], candidates: list[str]) -> dict[str, str]:
    """For each name, the candidate that is clearly the most like it, if there is one."""
    plain = {name: _plain(name) for name in (*names, *candidates)}
    holders = defaultdict(list)
    for candidate in candidates:
        for run in _runs(plain[candidate]):
            holders[run].append(candidate)
    found = {}
    for name in names:
        hits = Counter(
            each for run in _runs(plain[name]) if len(holders[run]) <= _COMMON for each in holders[run]
        )
        scores = sorted(
            (SequenceMatcher(None, plain[name], plain[each]).ratio(), each)
            for each, _ in hits.most_common(_SHORTLIST)
            if _numbers_agree(plain[name], plain[each])
        )
        if scores and scores[-1][0] >= _ALIKE and (len(scores) == 1 or scores[-1][0] > scores[-2][0]):
            found[name] = scores[-1][1]
    return found


def settle(workspace: Workspace, line_of: Mapping[str, str]) -> None:
    """Give samples to lines by name, for good. A sample given its own name is kept apart from every line."""
    with workspace.change_data() as connection:
        programme_id = workspace.programme.id
        panels = markers.list_panels(connection, programme_id)
        known = {s.name for panel in panels for s in markers.read_samples(connection, panel.import_id)}
        if unknown := [name for name in line_of if name not in known]:
            raise UserError(f"No marker sample is named {some(unknown)}. Check the spelling.")
        settle_in(connection, programme_id, line_of)
        samples.link(connection, programme_id)


def settle_in(connection: Connection, programme_id: int, line_of: Mapping[str, str]) -> None:
    listed = lines.line_ids(connection, programme_id, listed=True)
    if unknown := [line for name, line in line_of.items() if line != name and line not in listed]:
        raise UserError(f"The programme has no line named {some(unknown)}. Check the spelling.")
    ids = lines.ensure_lines(connection, programme_id, line_of.values())
    lines.set_aliases(
        connection, programme_id, {name: ids[line] for name, line in line_of.items()}, settled=True
    )


def _plain(name: str) -> str:
    """Also without leading zeros, which spreadsheets drop."""
    return _LEADING_ZEROS.sub("", loose(name))


def _numbers_agree(first: str, second: str) -> bool:
    """Another number is another line, but an extra one may be a plate or a replicate."""
    fewer, more = sorted((re.findall(r"\d+", name) for name in (first, second)), key=len)
    return set(fewer) <= set(more) or "".join(fewer) == "".join(more)


def _runs(name: str) -> list[str]:
    return [name, *dict.fromkeys(name[start : start + 3] for start in range(len(name) - 2))]
