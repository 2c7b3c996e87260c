"""What a caller may tell the readers, and what they give back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from recommender.arrays import Calls, Floats
from recommender.errors import UserError

FileKind = Literal["lines", "markers", "plots"]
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
    "text",
    "ignore",
]
VerdictWord = Literal["accept", "reject", "hold"]


@dataclass(frozen=True)
class Hints:
    """What the breeder or the programme already knows. Whatever is left out is guessed."""

    kind: FileKind | None = None
    sheet: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    """Column name to role. Columns that are not named keep their guess."""
    blank_is_rejected: bool | None = None
    """By default a blank decision is a rejection only in a cohort that has accepts and no rejects."""
    decimal: Literal[".", ","] | None = None
    known_lines: Collection[str] = ()
    lines_in: Literal["rows", "columns"] | None = None
    ploidy: int | None = None
    """For doses, which do not state it."""


@dataclass(frozen=True)
class Column:
    name: str
    """The header as written, made unique."""
    role: str
    """A `ColumnRole`, or in a table of plots one of its own."""
    direction: int = 0
    """For a trait, the guess from its name: +1 where higher is better, -1 where lower is, 0 where neither."""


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
    assumed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class PlotsTable:
    """One row a plot. Every list and array has one item a row, and is "" or NaN where the file has none."""

    kind: ClassVar[FileKind] = "plots"
    format: str
    lines: list[str]
    names_lines: bool
    """If not, `lines` holds plot ids, and only a layout file can say what grew there."""
    names_environments: bool
    """If not, the environment is named after the file."""
    origins: dict[str, list[str]]
    """family, female_parent and male_parent."""
    checks: list[bool]
    labels: dict[str, list[str]]
    """name (the plot's id), env, location, set, rep, block and plot."""
    numbers: dict[str, Floats]
    """year, row and col."""
    traits: dict[str, Floats]
    assumed: list[str]
    layout: Layout | None = None
