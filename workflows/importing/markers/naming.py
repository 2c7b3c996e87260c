"""Seeing and settling the marker samples whose names match no line."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import lines, markers
from storage.queries.markers import PanelInfo
from workflows.catalogue.marker_files import files_listed, panel_named
from workflows.catalogue.spelling import loose
from workflows.core.workspace import Workspace
from workflows.importing.markers import samples

NAME_COLUMNS = ("sample", "line", "status", "file")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_ALIKE = 0.75
_SHORTLIST = 10
_COMMON = 200
"""A run of letters in more names than this says nothing about which is meant."""


@dataclass(frozen=True)
class FileNames:
    """The samples of one marker file."""

    line_of: dict[str, str]
    """The line of each that belongs to one in a table."""
    unmatched: list[str]

    @property
    def respelt(self) -> dict[str, str]:
        return {name: line for name, line in self.line_of.items() if name != line}


@dataclass(frozen=True)
class Names:
    files: dict[PanelInfo, FileNames]
    """Oldest first."""
    ungenotyped: list[str]
    """Lines in a table that have no sample."""
    listed: list[str]
    """All lines in a table."""

    @property
    def rows(self) -> list[tuple[str, str, str, str]]:
        """Under `NAME_COLUMNS`."""
        files = [(panel.file_name, names) for panel, names in self.files.items()]
        return [
            *((name, "", "no line", file) for file, names in files for name in names.unmatched),
            *(("", line, "no sample", "") for line in self.ungenotyped),
            *((name, line, "matched", file) for file, names in files for name, line in names.respelt.items()),
        ]


def compare_names(workspace: Workspace, file: str | int | None = None) -> Names:
    """Of every marker file, or of the one with this name or import number."""
    with workspace.read() as connection:
        listed = lines.line_ids(connection, workspace.programme.id, listed=True)
        genotyped = markers.genotyped_lines(connection, workspace.programme.id)
        files = {}
        for panel, line_of in _samples_by_file(connection, workspace.programme.id, file).items():
            matched = {name: line for name, line in sorted(line_of.items()) if line in listed}
            files[panel] = FileNames(matched, sorted(line_of.keys() - matched.keys()))
    return Names(files, sorted(listed.keys() - genotyped.values()), sorted(listed))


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


def settle(
    workspace: Workspace, line_of: Mapping[str, str | None], file: str | int | None = None
) -> list[str]:
    """Give samples to lines, or with None part them from theirs. Says what was done.

    Each name is one file's sample: that of `file`, or else of the only file in which it needs settling.
    """
    with workspace.change_data() as connection:
        programme_id = workspace.programme.id
        files = _samples_by_file(connection, programme_id, file)
        if unknown := [name for name in line_of if not any(name in held for held in files.values())]:
            place = "" if file is None else f" in {next(iter(files)).file_name}"
            raise UserError(f"No marker sample{place} is named {some(unknown)}. Check the spelling.")
        known = samples.LineNames.read(connection, programme_id)
        parted = {name: samples.NO_LINE if name in known.listed else name for name in line_of}
        told = known.checked({name: line or parted[name] for name, line in line_of.items()})
        by_file: dict[PanelInfo, dict[str, str]] = defaultdict(dict)
        for name, line in told.items():
            now = {panel: held[name] for panel, held in files.items() if name in held}
            by_file[_file_meant(name, line, now, known.listed)][name] = line
        for panel, settled in by_file.items():
            markers.settle_samples(connection, panel.import_id, settled)
        samples.link(connection, programme_id)
    return [
        f"{name} of {panel.file_name} is {line if line in known.listed else 'no line in your tables'}."
        for panel, settled in by_file.items()
        for name, line in settled.items()
    ]


def _samples_by_file(
    connection: Connection, programme_id: int, file: str | int | None
) -> dict[PanelInfo, dict[str, str]]:
    """The line of each sample, by name."""
    panels = markers.list_panels(connection, programme_id)
    return {
        panel: {sample.name: sample.line for sample in markers.read_samples(connection, panel.import_id)}
        for panel in (panels if file is None else [panel_named(panels, file)])
    }


def _file_meant(name: str, line: str, now: dict[PanelInfo, str], listed: Collection[str]) -> PanelInfo:
    """`now` has the sample's line in each file that has the name."""
    open_files = [panel for panel, owner in now.items() if (owner in listed) != (line in listed)]
    # Saying last year's match again must not hand this year's sample to last year's line.
    said_before = line in listed and line in now.values()
    if len(now) == 1 or (len(open_files) == 1 and not said_before):
        return (open_files or list(now))[0]
    raise UserError(f"Several files have a sample named {name}. Say which with --file: {files_listed(now)}.")


def _plain(name: str) -> str:
    """Also without leading zeros, which spreadsheets drop."""
    return _LEADING_ZEROS.sub("", loose(name))


def _numbers_agree(first: str, second: str) -> bool:
    """Another number is another line, but an extra one may be a plate or a replicate."""
    fewer, more = sorted((re.findall(r"\d+", name) for name in (first, second)), key=len)
    return set(fewer) <= set(more) or "".join(fewer) == "".join(more)


def _runs(name: str) -> list[str]:
    return [name, *dict.fromkeys(name[start : start + 3] for start in range(len(name) - 2))]
