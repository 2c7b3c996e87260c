"""Importing files: read them, rehearse to show what would happen, then store all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path, PurePath
from typing import Any

from recommender.errors import UserError
from storage.database import Connection
from storage.formats import questions, telling
from storage.formats.contents import Genotypes, Hints, LinesTable
from storage.formats.marked_up import refuse_exported
from storage.formats.plots.reader import FIELD_BOOK
from storage.formats.registry import Contents, read_file, read_names
from storage.formats.words import some
from storage.queries import lines
from workflows.catalogue import spelling
from workflows.core.workspace import Workspace
from workflows.importing import maps, panels, plots, tables, trial_lists
from workflows.importing.job import ImportJob, Options, importing
from workflows.importing.report import Report


@dataclass(frozen=True, eq=False)
class Draft:
    """A file that has been read and not yet stored."""

    name: str
    contents: Contents
    options: Options = field(default_factory=Options)

    @property
    def kind(self) -> str:
        return trial_lists.KIND if self.options.follows else self.contents.kind


class _Rehearsed(Exception):
    """Rolls a rehearsal back."""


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


def read_draft(path: Path, options: Options, known: set[str], name: str | None = None) -> Draft:
    """`known` line names show which way round a marker grid is."""
    name = name or PurePath(path).name
    reader = read_names if options.follows else read_file
    contents = reader(path, name, replace(options.hints, known_lines=known))
    if isinstance(contents, LinesTable) and not (options.follows or options.hints.sheets):
        refuse_exported(name, contents.layout)
    return Draft(name, contents, options)


def read_drafts(
    workspace: Workspace | None,
    paths: Iterable[Path],
    options: Options | None = None,
    hints: Mapping[Path, Hints] | None = None,
) -> list[Draft]:
    """A file's own `hints` take the place of those in `options`."""
    options = options or Options()
    wanted, known, drafts = files_to_read(paths), known_lines(workspace), {}
    # Tables are smaller than the marker files that their names help to read.
    for path in sorted(wanted, key=lambda path: path.stat().st_size if path.is_file() else 0):
        names = {name.removeprefix(f"{path.name}:"): line for name, line in options.names.items()}
        own = replace(options, hints=(hints or {}).get(path, options.hints), names=names)
        drafts[path] = read_draft(path, own, known)
        known = known.union(drafts[path].contents.lines)
    genotypes = {d.name: d.contents for d in drafts.values() if isinstance(d.contents, Genotypes)}
    panels.refuse_shared_matches(genotypes, options.names)
    return [drafts[path] for path in wanted]


def store(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """All of the files or none. One report a file, in the order given."""
    refuse_simulated(workspace)
    refuse_unanswered(drafts)
    return store_any(workspace, drafts)


def store_any(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """`store`, in a simulated programme too."""
    with suppress(_Rehearsed), workspace.change_data() as connection:
        reports = _store(workspace, connection, drafts)
        refuse_unanswered(drafts, reports)
        if not any(report.stored for report in reports):
            raise _Rehearsed
    return reports


def preview(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """Exactly what `store` would report or refuse. Nothing is kept."""
    refuse_simulated(workspace)
    with rehearsal(workspace) as connection:
        return _store(workspace, connection, drafts)


def import_files(workspace: Workspace, paths: Iterable[Path], options: Options | None = None) -> list[Report]:
    return store(workspace, read_drafts(workspace, paths, options))


@contextmanager
def rehearsal(workspace: Workspace) -> Iterator[Connection]:
    """A change of data that is rolled back at the end."""
    with suppress(_Rehearsed), workspace.change_data() as connection:
        yield connection
        raise _Rehearsed


def refuse_unanswered(drafts: Sequence[Draft], reports: Sequence[Report] = ()) -> None:
    """Name every open question of every file, and of its report, each answer with its option."""
    said = [
        f"{draft.name}: {line}" if line[0] != " " else line
        for draft, report in zip_longest(drafts, reports)
        for line in questions.as_text(
            draft.contents.questions + (report.questions if report else []), draft.name * (len(drafts) > 1)
        )
    ]
    if said:
        raise UserError("\n".join(["Nothing was imported. Add an option for each question below.", *said]))


def refuse_simulated(workspace: Workspace) -> None:
    if workspace.programme.simulated:
        raise UserError(
            f"{workspace.programme.name} holds simulated data only. Import into another programme."
        )


def _store(workspace: Workspace, connection: Connection, drafts: Sequence[Draft]) -> list[Report]:
    reports = {
        draft: Report(draft.name, draft.kind, assumed=list(draft.contents.assumed)) for draft in drafts
    }
    for draft in sorted(drafts, key=_precedence):
        if not isinstance(draft.contents, Genotypes) and draft.contents.layout:
            reports[draft].read += telling.used(draft.contents.layout)
            reports[draft].dropped += telling.left_out(draft.contents.layout)
        with importing(workspace, connection, reports[draft], draft.options) as job:
            STORES[draft.kind](job, draft.contents)
    _refuse_unused_corrections(reports)
    return list(reports.values())


def _refuse_unused_corrections(reports: Mapping[Draft, Report]) -> None:
    """Files that come together share their options, each of which has to concern one of them."""
    columns = dict.fromkeys(
        name for report in reports.values() for pair in report.traits.items() for name in pair
    )
    for draft in reports:
        unknown = [heading for heading in draft.options.traits if heading not in columns]
        unknown += draft.options.directions.keys() - spelling.match(draft.options.directions, columns).keys()
        if unknown:
            files = some(each.name for each in reports)
            raise UserError(
                f"{files} has no trait {some(unknown)}. Its traits: {some(columns, 30) or 'none'}."
            )


def _precedence(draft: Draft) -> tuple[int, bool]:
    # A line keeps the first spelling met, which should be the selection sheet's and not a pedigree's.
    # A Field Book export needs its layout stored first.
    return list(STORES).index(draft.kind), draft.contents.format in ("pedigree", FIELD_BOOK)


STORES: dict[str, Callable[[ImportJob, Any], None]] = {
    "lines": tables.store,
    "plots": plots.store,
    "markers": panels.store,
    "map": maps.store,
    trial_lists.KIND: trial_lists.store,
}
