"""What an import says of itself."""

from dataclasses import dataclass, field

from storage.formats.contents import Question


@dataclass
class Report:
    """Lists of plain sentences. They hold users' text, so they are never shown as Markdown."""

    file: str
    kind: str
    stored: bool = True
    """False where the file held nothing new."""
    read: list[str] = field(default_factory=list)
    matched: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cohorts: list[str] = field(default_factory=list)
    """The names of those that the file concerns."""
    harvest_of: list[int] = field(default_factory=list)
    """The ids of the cohorts whose designs' plots the file has values of."""
    spellings: dict[str, str] = field(default_factory=dict)
    """The line that each differently spelt name was taken for."""
    traits: dict[str, str] = field(default_factory=dict)
    """The trait that each column was taken for."""
    directions: dict[str, int] = field(default_factory=dict)
    """That of each column's trait."""
    new_traits: list[str] = field(default_factory=list)
    """The columns whose traits are new to the programme."""
    unmatched: list[str] = field(default_factory=list)
    """Names in the file that were expected to be known and are not."""
    unclaimed: list[str] = field(default_factory=list)
    """The lines that those names may stand for."""
    questions: list[Question] = field(default_factory=list)
    """Those that only the programme's data could raise. Nothing is stored while there are any."""

    @property
    def sections(self) -> dict[str, list[str]]:
        titled = {
            "Read": self.read,
            "Matched": self.matched,
            "Changed": self.changed,
            "Dropped": self.dropped,
            "Assumed": self.assumed,
            "Check": self.warnings,
        }
        return {title: sentences for title, sentences in titled.items() if sentences}
