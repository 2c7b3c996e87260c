"""Recognising a file by its content and handing it to its reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from traceback import clear_frames
from typing import Protocol, cast, get_args

from recommender.errors import UserError
from storage.formats import choosing, lines, lookalikes, name_lists, text, words, workbook
from storage.formats.contents import (
    ColumnRole,
    FileKind,
    Genotypes,
    Hints,
    LinesTable,
    MarkerMap,
    Question,
)
from storage.formats.markers import (
    dart,
    hapmap,
    letters,
    long_calls,
    maps,
    numeric,
    panel,
    plink_bed,
    plink_raw,
    plink_traw,
    vcf,
)
from storage.formats.plots import reader as plots
from storage.formats.plots import sites
from storage.formats.plots.records import PlotsTable
from storage.formats.sheet import Sheet, text_sheet

Contents = LinesTable | Genotypes | MarkerMap | PlotsTable
_NO_HINTS = Hints()


class Reader(Protocol):
    """A module that reads one format."""

    KIND: FileKind

    def recognises(self, sheet: Sheet, hints: Hints) -> bool: ...

    def read(self, sheet: Sheet, hints: Hints) -> Contents: ...


# The first reader that recognises a sheet reads it, so the most particular formats come first.
READERS: list[Reader] = [
    vcf,
    dart,
    hapmap,
    plink_raw,
    plink_traw,
    long_calls,
    maps,
    letters,
    numeric,
    plots,
    lines,
]


def read_file(path: Path, name: str | None = None, hints: Hints = _NO_HINTS) -> Contents:
    """Read whatever the file holds. `name` is what messages call it."""
    file = name or path.name
    with clear_errors(file):
        vcf.refuse_binary(path, file)
        if plink_bed.recognises(path, file):
            return panel.checked(plink_bed.read(path, file), file)
        return _with_likely_answers(partial(_read, path, file), hints)


def read_names(path: Path, name: str | None = None, hints: Hints = _NO_HINTS) -> LinesTable:
    """The distinct lines of any table, such as a trial list or a field book, and which are checks."""
    file = name or path.name
    with clear_errors(file):
        read = partial(_read, path, file, names_only=True)
        return cast(LinesTable, _with_likely_answers(read, replace(hints, kind="lines")))


def _with_likely_answers(read: Callable[[Hints], Contents], hints: Hints) -> Contents:
    """Other sheets, headers or roles raise questions of their own, and all are to be asked at once."""
    contents = read(hints)
    turning = [q for q in contents.questions if _reshapes(q.answers[0].hints)]
    changed = reduce(Hints.plus, (question.answers[0].hints for question in turning), hints)
    if changed == hints or isinstance(contents, Genotypes):
        return contents
    with suppress(UserError):
        contents = _with_likely_answers(read, changed)
        contents.questions[:0] = [question for question in turning if question not in contents.questions]
    return contents


def _reshapes(hints: Hints) -> bool:
    return bool(hints.kind or hints.sheets or hints.header_rows)


def _read(path: Path, file: str, hints: Hints, *, names_only: bool = False) -> Contents:
    sheets = sheets_of(path, file, hints)
    if hints.header_rows and len(sheets) > 1:
        # They are the rows of the sheet that is read without them, and of its like, but not of a cover sheet.
        unaided = [replace(sheet, header_rows=None) for sheet in sheets]
        like = choosing.like(_choose(unaided, hints)[0], unaided)
        sheets = [sheet for sheet in sheets if sheet.name in like]
    if hints.kind is None and not set(hints.roles.values()) <= set(get_args(ColumnRole)):
        hints = replace(hints, kind="plots")
    sheet, reader = _choose(sheets, hints)
    if reader is lines and hints.kind is None and (problem := lookalikes.unread_calls(sheet)):
        raise UserError(f"{sheet.label} {problem}")
    is_table, questions = reader in (lines, plots), list[Question]()
    if is_table and not hints.sheets:
        sheet, questions = choosing.with_sisters(
            sheet, sheets, hints, is_list=names_only, of_lines=reader is lines
        )
    elif (
        not is_table and not hints.lenient and (sheet.joined or hints.leave_out or hints.keep or hints.cells)
    ):
        raise UserError(
            f"{sheet.label} is no table of lines or plots, so it is read whole and a sheet at a time. "
            "Leave out the options for rows, cells and further sheets."
        )
    contents = (name_lists.read if names_only else reader.read)(sheet, hints)
    contents.questions[:0] = questions
    if not is_table and len(sheets) > 1:
        contents.assumed.insert(0, f'Of {len(sheets)} sheets, "{sheet.name}" was read.')
    if sheet.code_page:
        contents.assumed.insert(0, _as_decoded(sheet, contents))
    return panel.checked(contents, sheet.label) if isinstance(contents, Genotypes) else contents


def _as_decoded(sheet: Sheet, contents: Contents) -> str:
    """No detector is sure of a code page, so the breeder gets to see the outcome."""
    cells = (*contents.lines, *(cell for row in sheet.head for cell in row))
    unusual = words.some(dict.fromkeys(cell for cell in cells if not cell.isascii()), 12)
    return (
        f"The file is not Unicode, and was read as {text.CODE_PAGES.get(sheet.code_page or '', 'other')} "
        f"text ({sheet.code_page}){f': {unusual}' if unusual else ''}. If that looks wrong, choose another "
        f"encoding (--encoding {', '.join(page for page in text.CODE_PAGES if page != sheet.code_page)})."
    )


def read_sites(path: Path, name: str | None = None) -> sites.Sites:
    """Site covariates, by environment or location."""
    file = name or path.name
    with clear_errors(file):
        return sites.read(sheets_of(path, file, _NO_HINTS)[0])


def sheets_of(path: Path, file: str, hints: Hints) -> list[Sheet]:
    sheets = (
        workbook.read_sheets(path, file)
        if workbook.is_workbook(path)
        else [text_sheet(path, file, hints.encoding)]
    )
    sheets = [replace(sheet, header_rows=hints.header_rows) for sheet in sheets]
    if hints.sheets and sheets and sheets[0].sheets:
        by_name = {sheet.name or "": sheet for sheet in sheets}
        wanted = []
        for name in hints.sheets:
            found = name if name in by_name else words.find(by_name, [words.key(name)])
            if found is None:
                raise UserError(f'{file} has no sheet "{name}". Choose from {words.some(by_name, 30)}.')
            wanted.append(found)
        first, *others = (by_name[name] for name in dict.fromkeys(wanted))
        sheets = [replace(first, joined=others)]
    sheets = [sheet for sheet in sheets if sheet.head]
    if not sheets:
        raise UserError(f"{file} is empty. Check that it was saved, and choose it again.")
    return sheets


def _choose(sheets: list[Sheet], hints: Hints) -> tuple[Sheet, Reader]:
    """The sheet most worth reading, and its reader."""
    on_show = [sheet for sheet in sheets if not sheet.hidden] or sheets
    usable = [sheet for sheet in on_show if not lookalikes.identify(sheet)]
    if not usable:
        raise UserError(f"{sheets[0].label} {lookalikes.identify(sheets[0])}")
    readers = [reader for reader in READERS if hints.kind in (None, reader.KIND)]
    found = [(sheet, next((r for r in readers if r.recognises(sheet, hints)), None)) for sheet in usable]
    tables = [sheet for sheet, reader in found if reader is lines]
    others = [(sheet, reader) for sheet, reader in found if reader is not None and reader is not lines]
    if tables:
        best = max(tables, key=choosing.merit) if len(tables) > 1 else tables[0]
        # Beside raw plots or calls, a sheet with decisions is the one that the breeder works in.
        if not others or all(choosing.merit(best)[:3]):
            return best, lines
    return others[0] if others else (usable[0], readers[-1])


@contextmanager
def clear_errors(file: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        # A reader that stopped halfway would keep the file open, and Windows could not delete it.
        clear_frames(error.__traceback__)
        raise
    except text.DAMAGE:
        raise UserError(f"{file} is damaged or cut short. Download or export it again.") from None
    except UnicodeError:
        raise UserError(
            f"{file} is not a table or a genotype file, or its text is damaged. "
            "Save it as .xlsx or as CSV UTF-8, or name its encoding (--encoding)."
        ) from None
    except OSError as error:
        raise UserError(
            f"{file} cannot be read: {error.strerror or error}. Check the file and its path."
        ) from None
    except MemoryError:
        raise UserError(f"{file} does not fit in this computer's memory. Split it or thin it.") from None
