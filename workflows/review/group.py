"""What the second look and the meeting find, and a ballot lays out."""

from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Group:
    """Lines to decide on for one reason, the most pressing first."""

    title: str
    explanation: str
    rows: list[int]
    remarks: dict[int, str] = field(default_factory=dict)
