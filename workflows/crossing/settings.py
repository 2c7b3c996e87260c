"""A cross plan's settings, as its log stores them."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from recommender.crossing.lines import Progeny
from recommender.crossing.plans import DEFAULT_DIVERSITY, STEPS
from recommender.errors import UserError
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import EventKind, Selection
from workflows.core.workspace import Workspace
from workflows.selections import cross_log, log
from workflows.selections.state import State

MOST_CROSSES = 500
PROGENY = {Progeny.DH: "doubled haploids", Progeny.RIL: "inbred lines", Progeny.F1: "F1 clones or hybrids"}


class CrossMerit(StrEnum):
    USEFULNESS = "usefulness"
    """The mean of the best tenth of the progeny, on the breeder's linear index."""
    SHARE = "share"
    """The share of the progeny that the breeder would accept."""


@dataclass(frozen=True)
class PlanSettings:
    """Lines and cohorts are held by name, which an archive leaves as it is."""

    crosses: int | None = None
    """None for as many as suit the number of parents."""
    max_per_parent: int | None = None
    diversity: int = DEFAULT_DIVERSITY
    """From 0, the most gain, to the last of the `STEPS`."""
    merit: str = CrossMerit.USEFULNESS
    progeny: str | None = None
    """None for the kind that suits the parents' markers."""
    wanted: int = 5
    """How many acceptable progeny each cross should give."""
    selection: str | None = None
    """The lasting uid of the selection that gives parents, limits and taste. None for the cohort's list."""
    cohorts: tuple[str, ...] = ()
    """Other cohorts whose accepted lines are parents too."""
    checks: bool = False
    added: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    males: tuple[str, ...] = ()
    """With any of these, or a `male_text`, there are two pools."""
    male_text: tuple[str, ...] = ()
    """A text column and its value for the males. A parent with another value is a female."""

    def __post_init__(self) -> None:
        if self.crosses is not None and not 1 <= self.crosses <= MOST_CROSSES:
            raise UserError(f"A plan has 1 to {MOST_CROSSES} crosses.")
        if self.max_per_parent is not None and self.max_per_parent < 1:
            raise UserError("The most crosses for one parent must be at least 1.")
        if self.wanted < 1:
            raise UserError("The number of lines wanted from each cross must be at least 1.")
        if not 0 <= self.diversity < STEPS:
            raise UserError(f"Diversity goes from 0, the most gain, to {STEPS - 1}.")
        if both := sorted({*self.added, *self.males} & {*self.left_out}):
            raise UserError(f"{both[0]} is both named as a parent and left out. Choose one.")

    @classmethod
    def of(cls, plan: State) -> Self:
        stored = cross_log.stored_settings(plan)
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        # A browser sends this one, and the log stores it as it comes.
        fields["diversity"] = min(max(stored.get("diversity", cls.diversity), 0), STEPS - 1)
        return cls(**fields)

    def changes_from(self, other: "PlanSettings") -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value != getattr(other, name)}


def start(workspace: Workspace, cohort: CohortInfo, **changes: Any) -> Selection:
    """The user's open plan on the cohort, or a new one. `changes` are fields of `PlanSettings`."""
    PlanSettings(**changes)
    return cross_log.start(workspace, cohort, changes)


def change_settings(workspace: Workspace, plan: Selection, **changes: Any) -> None:
    with log.writing(workspace, plan.id) as writer:
        before = PlanSettings.of(writer.state)
        if changed := replace(before, **changes).changes_from(before):
            writer.add(EventKind.PLANNING, detail={"changes": changed})
