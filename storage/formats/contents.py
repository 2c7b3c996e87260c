"""What a caller may tell the readers, and what they give back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal

from recommender.arrays import Calls, Floats
from recommender.errors import UserError
from storage.formats.account import SheetAccount

FileKind = Literal["lines", "markers", "plots", "map"]
ColumnRole = Literal[
    "line",
    "cohort",
    "family",
    "female_parent",
    "male_parent",
    "stage",
    "decision",
    "check",
    "note",
    "trait",
    "trait_name",
    "value",
    "text",
    "ignore",
]
VerdictWord = Literal["accept", "reject", "hold"]
Repeats = Literal["mean", "first", "last", "by-time"]
"""First and last go by the time of measuring where the file has it. By time, each date is a trait."""


@dataclass(frozen=True)
class Hints:
    """What the breeder or the programme already knows. Whatever is left out is guessed."""

    kind: FileKind | None = None
    sheets: Sequence[str] = ()
    """Several are read as one table, with a further column that names each row's sheet."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Column name to role. Columns that are not named keep their guess."""
    blank_is_rejected: bool | None = None
    """By default a blank decision is a rejection only in a cohort that has accepts and no rejects."""
    decimal: Literal[".", ","] | None = None
    known_lines: Collection[str] = ()
    lines_in: Literal["rows", "columns"] | None = None
    ploidy: int | None = None
    """For doses, which do not state it."""
    encoding: str | None = None
    header_rows: tuple[int, int] | None = None
    """The first and the last, as a spreadsheet numbers them; (0, 0) for a table without a header."""
    leave_out: Sequence[str] = ()
    """Rows, each as "14", "14-21", "SHEET:14", or by the name in it."""
    keep: Sequence[str] = ()
    """Rows, named in the same ways, that are data whatever they look like."""
    cells: Mapping[str, str] = field(default_factory=dict)
    """From "COLUMN:CELL" to "missing", a number or a decision. "COLUMN:*" is every word among numbers."""
    units: Mapping[str, str] = field(default_factory=dict)
    """By column."""
    repeats: Mapping[str, Repeats] = field(default_factory=dict)
    """By trait, and under "" for all the others."""
    envs: Mapping[str, str] = field(default_factory=dict)
    """The trial that plots are of: by the name that the file gives theirs, or under "" for its only one."""
    cohort: str | None = None
    """For rows that name no cohort."""
    reused: Literal["same", "new"] | None = None
    """Whether known names that come with other parents are the same lines or new ones."""
    lenient: bool = False
    """Pass over a column or row that the file lacks, as suits hints that were given for another file."""

    def overlaps(self, other: "Hints") -> bool:
        """Whether both say something on one point."""
        for name in (each.name for each in fields(self)):
            ours, theirs, unset = getattr(self, name), getattr(other, name), getattr(Hints(), name)
            if isinstance(ours, Mapping) or name in ("leave_out", "keep"):
                if not set(ours).isdisjoint(theirs):
                    return True
            elif unset not in (ours, theirs):
                return True
        return False

    def plus(self, later: "Hints") -> "Hints":
        """These hints with `later` ones, such as an answer's, which overrule them."""
        changes: dict[str, Any] = {}
        for name in (each.name for each in fields(self)):
            old, new = getattr(self, name), getattr(later, name)
            if isinstance(new, Mapping):
                changes[name] = {**old, **new}
            elif name in ("leave_out", "keep"):
                overruled = (*later.leave_out, *later.keep)
                changes[name] = (*(rows for rows in old if rows not in overruled), *new)
            elif new != getattr(Hints, name):
                changes[name] = new
        return replace(self, **changes)


@dataclass(frozen=True)
class Reply:
    text: str
    """A few words, for a button."""
    hints: Hints
    """Only what this answer changes. Once they are added, the question is not asked again."""


@dataclass(frozen=True)
class Question:
    """A point on which two readings are plausible. The file was read with the first answer."""

    text: str
    """Names the column or rows, but not the file."""
    answers: Sequence[Reply]
    columns: Sequence[str] = ()
    rows: Sequence[int] = ()
    sheet: str | None = None
    """Of `rows`."""


@dataclass(frozen=True)
class Column:
    name: str
    """The header as written, made unique."""
    role: str
    """A `ColumnRole`, or in a table of plots one of its own."""
    direction: int = 0
    """For a trait, the guess from its name: +1 where higher is better, -1 where lower is, 0 where neither."""
    unit: str = ""
    """As given, or as a row of units, the cells or their format show it."""
    why: str = ""
    """Why a column is ignored, such as "empty"."""


@dataclass(frozen=True)
class Layout:
    """What a breeder needs to see to correct the reading of a table of lines or plots."""

    sheet: str | None
    sheets: Sequence[str]
    """Every sheet of a workbook that holds anything; empty for a text file."""
    columns: Sequence[Column]
    preview: Sequence[Sequence[str]]
    """The first rows as written, one cell a column."""
    kind: FileKind = "lines"
    account: Sequence[SheetAccount] = ()
    """Every sheet, those that were read first."""
    encoding: str | None = None
    """Of a text file that is not Unicode: one of `text.CODE_PAGES`, or as the breeder gave it."""


class LayoutError(UserError):
    """A table that cannot be read as laid out. Another sheet or other roles may mend it."""

    def __init__(self, message: str, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout


@dataclass(frozen=True)
class LinesTable:
    """One row a line in a cohort. Every list has one item a row, and text is "" where the file has none."""

    kind: ClassVar[FileKind] = "lines"
    format: Literal["lines table", "name list", "pedigree"]
    layout: Layout
    lines: list[str]
    cohorts: list[str]
    families: list[str]
    female_parents: list[str]
    male_parents: list[str]
    stages: list[str]
    decisions: list[VerdictWord | None]
    checks: list[bool]
    notes: list[str]
    traits: dict[str, Floats]
    """NaN where a value is missing."""
    texts: dict[str, list[str]]
    blanks_rejected: int
    """How many blank decisions were read as rejections."""
    assumed: list[str]
    """Sentences for the breeder on what was assumed or dropped."""
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class Positions:
    """Where markers lie. Every list has one item a marker: "" or None where that is not known."""

    chromosomes: list[str]
    centimorgans: list[float | None]
    base_pairs: list[int | None]


@dataclass(frozen=True)
class MarkerMap:
    """Markers' positions, without calls."""

    kind: ClassVar[FileKind] = "map"
    format: ClassVar[str] = "marker map"
    lines: ClassVar[Sequence[str]] = ()
    layout: ClassVar[None] = None
    markers: list[str]
    """Unique."""
    positions: Positions
    assumed: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class Genotypes:
    """A panel of markers as one file has it, before any quality filter."""

    kind: ClassVar[FileKind] = "markers"
    format: str
    lines: list[str]
    """As written. A repeated sample is repeated here."""
    markers: list[str]
    """Unique."""
    calls: Calls
    ploidy: int
    missing_share: float
    het_share: float | None
    """Among the calls that are not missing; None for dominant markers."""
    counted: list[str] | None = None
    """Each marker's allele that `calls` counts; "" where the file does not show it."""
    other: list[str] | None = None
    """The allele that a call of 0 stands for; "" where the file does not show it."""
    lines_in: Literal["rows", "columns"] | None = None
    """How a grid was read, for formats that come both ways round."""
    positions: Positions | None = None
    assumed: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
