"""Questions about a file as the command line shows them: each answer with the options that give it."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping

from storage.formats.account import numbered
from storage.formats.contents import Hints, Question


def _settings(hints: Hints) -> Iterator[tuple[str, str | None]]:
    """Each option with its value, or None where it is not set."""
    yield "--kind", hints.kind
    yield from (("--sheet", sheet) for sheet in hints.sheets)
    yield "--encoding", hints.encoding
    yield "--header-rows", hints.header_rows and numbered(*hints.header_rows)
    yield from (("--leave-out", rows) for rows in hints.leave_out)
    yield from (("--keep", rows) for rows in hints.keep)
    yield from _pairs("--role", hints.roles)
    yield from _pairs("--cell", hints.cells)
    yield from _pairs("--unit", hints.units)
    yield from _pairs("--repeats", hints.repeats)
    yield from _pairs("--env", hints.envs)
    yield "--cohort", hints.cohort
    yield "--reused", hints.reused
    yield "--blank", {True: "rejected", False: "undecided", None: None}[hints.blank_is_rejected]
    yield "--decimal", {".": "point", ",": "comma", None: None}[hints.decimal]
    yield "--lines-in", hints.lines_in
    yield "--ploidy", str(hints.ploidy) if hints.ploidy else None


def _pairs(flag: str, values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    return ((flag, f"{name}={value}" if name else value) for name, value in values.items())


def options(hints: Hints, file: str = "") -> str:
    """The hints as options to paste. `file` ties them to one of several files."""
    prefix = f"{file}:" if file else ""
    return " ".join(f"{flag} {_quoted(prefix + value)}" for flag, value in _settings(hints) if value)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w.:=+/-]+", value):
        return value
    # Windows takes only double quotation marks, but inside them other shells expand these characters.
    return shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'


def as_text(questions: Iterable[Question], file: str = "") -> Iterator[str]:
    """A line for each question, and an indented one for each of its answers."""
    for question in questions:
        yield question.text
        for place, answer in enumerate(question.answers):
            yield f"  {answer.text}{'' if place else ' (likely)'}: {options(answer.hints, file)}"
