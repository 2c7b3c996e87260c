"""Importing files that have been read: rehearse to show what would happen, then store all or nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from recommender.errors import UserError
from storage.database import Connection
from storage.formats import questions, telling
from storage.formats.plots.reader import FIELD_BOOK
from storage.formats.plots.records import PlotsTable
from storage.formats.words import some
from storage.queries import imports
from workflows.catalogue import spelling
from workflows.core.workspace import Workspace
from workflows.importing import plots
from workflows.importing.job import ImportJob, Options, importing
from workflows.importing.lines import tables, trial_lists
from workflows.importing.lines.reused_names import with_distinct_names
from workflows.importing.markers import maps, panels
from workflows.importing.reading import Draft, read_drafts
from workflows.importing.report import Report


class _NothingNew(Exception):
    """Rolls the transaction back, so that the programme keeps its revision."""


def store(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """All of the files or none. One report a file, in the order given."""
    refuse_simulated(workspace)
    if any(draft.contents.questions for draft in drafts):
        # The programme's data may raise more, and all are named at once.
        reports: list[Report] = []
        with suppress(UserError):
            reports = preview(workspace, drafts)
        refuse_unanswered(drafts, reports)
    return store_any(workspace, drafts)


def store_any(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """`store`, in a simulated programme too."""
    with suppress(_NothingNew), workspace.change_data() as connection:
        reports = _store(workspace, connection, drafts)
        refuse_unanswered(drafts, reports)
        if not any(report.stored for report in reports):
            raise _NothingNew
    return reports


def preview(workspace: Workspace, drafts: Sequence[Draft]) -> list[Report]:
    """Exactly what `store` would report or refuse. Nothing is kept."""
    refuse_simulated(workspace)
    with workspace.rehearse() as connection:
        return _store(workspace, connection, drafts)


def import_files(workspace: Workspace, paths: Iterable[Path], options: Options | None = None) -> list[Report]:
    return store(workspace, read_drafts(workspace, paths, options))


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
        if draft.layout:
            reports[draft].read += telling.used(draft.layout)
            reports[draft].dropped += telling.left_out(draft.layout)
        with importing(workspace, connection, reports[draft], draft.options) as job, draft.around(job):
            contents = draft.contents
            if isinstance(contents, PlotsTable):
                contents = plots.joined_to_designs(job, contents)
            STORES[draft.kind](job, with_distinct_names(job, contents))
            if draft.reading:
                imports.add_reading(connection, job.import_id, draft.reading)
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
