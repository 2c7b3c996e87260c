"""Reading files for import, with the answers that were given for earlier files with the same headers."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any

from recommender.errors import UserError
from storage.formats import names, questions
from storage.formats.account import rows_in
from storage.formats.contents import Genotypes, Hints, Layout, LayoutError, LinesTable
from storage.formats.marked_up import refuse_exported
from storage.formats.registry import Contents, read_file, read_names
from storage.formats.roles import SHARED_ROLES
from storage.queries import imports, lines
from storage.queries.imports import Reading
from workflows.core.workspace import Workspace
from workflows.importing.job import ImportJob, Options
from workflows.importing.lines import trial_lists
from workflows.importing.markers import panels

_OF_THE_HEADERS = ("kind", "roles", "cells", "units", "repeats", "header_rows", "leave_out", "keep")
"""The answers that hold for any file with the same headers."""
_IF_ASKED = ("sheets", "encoding", "decimal", "blank_is_rejected")
"""Those that hold only where a file raises the same question: the next may be saved in another way."""
_LINE_HEADER = "line_header"
"""Kept with `header_rows`. Where those rows give another one, they have taken in a line."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A file that has been read and not yet stored."""

    name: str
    contents: Contents
    options: Options = field(default_factory=Options)
    reading: Reading | None = None
    """What to remember for later files."""
    recalled: Hints | None = None
    """The answers that were taken from an earlier file."""
    around: Callable[[ImportJob], AbstractContextManager[object]] = nullcontext
    """What a pull does before and after its contents are stored."""

    @property
    def kind(self) -> str:
        return trial_lists.KIND if self.options.follows else self.contents.kind

    @property
    def layout(self) -> Layout | None:
        return None if isinstance(self.contents, Genotypes) else self.contents.layout


def files_to_read(paths: Iterable[Path]) -> list[Path]:
    """Each file once, without the .bim and .fam that are read with their .bed."""
    distinct = dict.fromkeys(paths)
    beds = {path.with_suffix("") for path in distinct if path.suffix.lower() == ".bed"}
    return [p for p in distinct if p.suffix.lower() not in (".bim", ".fam") or p.with_suffix("") not in beds]


def known_lines(workspace: Workspace | None) -> set[str]:
    if workspace is None:
        return set()
    with workspace.read() as connection:
        return set(lines.line_ids(connection, workspace.programme.id))


def earlier_readings(workspace: Workspace | None) -> dict[str, Reading]:
    if workspace is None:
        return {}
    with workspace.read() as connection:
        return imports.read_readings(connection, workspace.programme.id)


def read_drafts(
    workspace: Workspace | None,
    paths: Iterable[Path],
    options: Options | None = None,
    hints: Mapping[Path, Hints] | None = None,
) -> list[Draft]:
    """A file's own `hints` take the place of those in `options`."""
    options, earlier = options or Options(), earlier_readings(workspace)
    wanted, known, drafts = files_to_read(paths), known_lines(workspace), {}
    # Tables are smaller than the marker files that their names help to read.
    for path in sorted(wanted, key=lambda path: path.stat().st_size if path.is_file() else 0):
        same = {name.removeprefix(f"{path.name}:"): line for name, line in options.names.items()}
        own = replace(options, hints=(hints or {}).get(path, options.hints), names=same)
        drafts[path] = read_draft(path, own, known, earlier)
        known = known.union(drafts[path].contents.lines)
    genotypes = {d.name: d.contents for d in drafts.values() if isinstance(d.contents, Genotypes)}
    panels.refuse_shared_matches(genotypes, options.names)
    return [drafts[path] for path in wanted]


def read_draft(
    path: Path, options: Options, known: set[str], earlier: Mapping[str, Reading], name: str | None = None
) -> Draft:
    """`known` line names show which way round a marker grid is."""
    file, given = name or PurePath(path).name, options.hints
    reader = read_names if options.follows else read_file

    def read(hints: Hints) -> Contents | UserError:
        try:
            return reader(path, file, replace(hints, known_lines=known))
        except UserError as error:
            return error

    outcome, recalled, reading = read(given), None, None
    # Files are known by how they read unaided, since an answer can change what the headers are.
    unaided = read(Hints()) if _layout_of(outcome) and _lasting(given) else outcome
    if plain := _layout_of(unaided):
        reading = Reading(_headers(plain, bool(options.follows)), _header_row(plain), {})
        # Earlier answers are read leniently, which must not hide a mistake in those given now.
        mistaken = isinstance(outcome, UserError) and not isinstance(unaided, UserError)
        if not (options.afresh or mistaken) and (before := earlier.get(reading.headers)):
            outcome, recalled = _recall(before, reading, given, read, known) or (outcome, None)
    if isinstance(outcome, UserError):
        raise outcome
    if isinstance(outcome, LinesTable) and not (options.follows or given.sheets):
        refuse_exported(file, outcome.layout)
    if reading:
        kept = {} if options.afresh or reading.headers not in earlier else earlier[reading.headers].hints
        lasting = _lasting(_by_names(recalled.plus(given) if recalled else given, outcome))
        # A row that this file lacks may be in the next again.
        if strays := [*kept.get("leave_out", ()), *lasting.get("leave_out", ())]:
            lasting["leave_out"] = [
                name for name in dict.fromkeys(strays) if name not in lasting.get("keep", ())
            ]
        reading = reading._replace(hints={key: kept[key] for key in _IF_ASKED if key in kept} | lasting)
        if "header_rows" in lasting:
            reading.hints[_LINE_HEADER] = _line_header(outcome)
    return Draft(
        file, outcome, options, reading if reading and (reading.hints or options.afresh) else None, recalled
    )


def _recall(
    before: Reading,
    now: Reading,
    given: Hints,
    read: Callable[[Hints], Contents | UserError],
    known: set[str],
) -> tuple[Contents, Hints] | None:
    """The file read with the earlier answers, and those. None where none of them fits it."""
    stored: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in before.hints.items()
    }
    if before.header_row != now.header_row:
        stored.pop("header_rows", None)
    # A role that is given now may be the one that another column had.
    stored["roles"] = {
        column: role
        for column, role in stored.get("roles", {}).items()
        if role in SHARED_ROLES or role not in given.roles.values()
    }
    recalled = Hints(**{key: stored[key] for key in _OF_THE_HEADERS if key in stored and key != "leave_out"})

    def with_answers() -> Contents | UserError:
        return read(replace(recalled.plus(given), lenient=True))

    outcome = with_answers()
    if recalled.header_rows and not given.header_rows and _line_header(outcome) != stored.get(_LINE_HEADER):
        recalled = replace(recalled, header_rows=None)
        outcome = with_answers()
    asked = [] if isinstance(outcome, UserError) else [a.hints for q in outcome.questions for a in q.answers]
    again: dict[str, Any] = {
        key: stored[key]
        for key in _IF_ASKED
        if key in stored and (isinstance(outcome, UserError) or any(key in _lasting(each) for each in asked))
    }
    if again:
        recalled = replace(recalled, **again)
        outcome = with_answers()
    if not isinstance(outcome, UserError) and (
        strays := _strays(stored.get("leave_out", ()), outcome, known)
    ):
        recalled = replace(recalled, leave_out=strays)
        outcome = with_answers()
    if isinstance(outcome, UserError) or recalled == Hints():
        return None
    outcome.assumed.insert(
        0, f"Read with the answers given for {before.file_name}: {questions.options(recalled)}"
    )
    return outcome, recalled


def _strays(left_out: Sequence[str], contents: Contents, known: set[str]) -> tuple[str, ...]:
    """Those names that are in question again, or unlike any line's. A line that failed once is a line."""
    if not left_out:
        return ()
    answers = (answer.hints for question in contents.questions for answer in question.answers)
    asked = {name for hints in answers for name in _by_names(hints, contents).leave_out}
    styles = set(map(names.style, set(contents.lines).difference(left_out)))
    odd = {name for name in set(contents.lines).intersection(left_out) if names.style(name) not in styles}
    return tuple(name for name in left_out if name in asked or (name in odd and name not in known))


def _lasting(hints: Hints) -> dict[str, Any]:
    points = (*_OF_THE_HEADERS, *_IF_ASKED)
    return {name: value for name in points if (value := getattr(hints, name)) or value is False}


def _line_header(outcome: Contents | UserError) -> str | None:
    layout = _layout_of(outcome)
    return next((each.name for each in layout.columns if each.role == "line"), None) if layout else None


def _by_names(hints: Hints, contents: Contents) -> Hints:
    """Rows by the names in them, since the next file has them at other numbers."""
    line, layout = _line_header(contents), _layout_of(contents)
    name_in: dict[tuple[str | None, int], str] = {}
    for sheet in layout.account if layout else ():
        if line in sheet.columns:
            at = sheet.columns.index(line)
            name_in |= {(sheet.name, number): row[at] for number, row in sheet.cells if any(row[at : at + 1])}

    def named(specified: Iterable[str]) -> Iterable[str]:
        for rows in specified:
            sheet, _, numbers = rows.rpartition(":")
            if not (span := rows_in(numbers)):
                yield rows
                continue
            for (own, number), name in name_in.items():
                if span[0] <= number <= span[1] and sheet in ("", own) and not rows_in(name):
                    yield name

    return replace(hints, leave_out=list(named(hints.leave_out)), keep=list(named(hints.keep)))


def _layout_of(outcome: Contents | UserError) -> Layout | None:
    if isinstance(outcome, UserError):
        return outcome.layout if isinstance(outcome, LayoutError) else None
    return None if isinstance(outcome, Genotypes) else outcome.layout


def _headers(layout: Layout, trial_list: bool) -> str:
    headers = sorted(column.name.casefold() for column in layout.columns)
    return sha256(json.dumps([trial_list, headers]).encode()).hexdigest()


def _header_row(layout: Layout) -> int:
    spans = (span for sheet in layout.account for span in sheet.rows if span.use == "header")
    return next((span.first for span in spans), 0)
