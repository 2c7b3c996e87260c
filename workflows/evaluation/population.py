"""The programme's genotyped lines by their principal components, with what was decided on each."""

from dataclasses import dataclass
from typing import NamedTuple

from recommender.genomics.components import Components, principal_components
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines, load_markers
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.selections.history import decided

_COMPONENTS = 4


class Point(NamedTuple):
    """An entry with markers."""

    row: int
    line: str
    cohort: str
    family: str | None
    decision: str


@dataclass(frozen=True, eq=False)
class Structure:
    components: Components
    points: list[Point]


def population_structure(workspace: Workspace) -> Structure:
    components, row_of = _components(workspace)
    points = []
    for info in list_cohorts(workspace):
        cohort, history = load_cohort(workspace, info.id), decided(workspace, info)
        standings = history.standings if history else {}
        for at, (line_id, entry_id) in enumerate(
            zip(cohort.line_ids.tolist(), cohort.entry_ids.tolist(), strict=True)
        ):
            if row_of.get(line_id, -1) >= 0:
                verdict = standings[entry_id].verdict if entry_id in standings else None
                decision = "check" if cohort.is_check[at] else verdict or "not reviewed"
                points.append(
                    Point(row_of[line_id], cohort.names[at], info.name, cohort.families[at], decision)
                )
    return Structure(components, points)


@cached
def _components(workspace: Workspace) -> tuple[Components, dict[int, int]]:
    line_ids = list(genotyped_lines(workspace))
    imputed = load_markers(workspace, line_ids)
    return principal_components(imputed.calls, _COMPONENTS), dict(
        zip(line_ids, imputed.rows.tolist(), strict=True)
    )
