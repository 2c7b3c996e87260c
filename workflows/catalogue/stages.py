"""Which cohorts are at one stage, and so are judged by the same standard."""

from storage.queries import cohorts, lines
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.cache import cached
from workflows.core.workspace import Workspace


def at_same_stage(workspace: Workspace, cohort: CohortInfo) -> set[int]:
    """The ids of the cohorts up to this one that are at its stage.

    Where one of two cohorts names no stage, it is judged by how many stages its lines have been through.
    """
    known = [each for each in list_cohorts(workspace) if (each.year, each.id) <= (cohort.year, cohort.id)]
    same = {each.id for each in known if each.stage == cohort.stage}
    unsure = [each for each in known if each.id not in same and None in (each.stage, cohort.stage)]
    if not unsure:
        return same
    steps = _steps(workspace)
    alike = {each.id for each in unsure if steps[each.id] == steps.get(cohort.id)}
    return same | (alike or {each.id for each in unsure if cohort.stage is None and len(same) == 1})


@cached
def _steps(workspace: Workspace) -> dict[int, int]:
    """By cohort id: 0 for new lines, and one more than for the earlier cohort that most of them came from."""
    members: dict[int, set[int]] = {}
    steps: dict[int, int] = {}
    with workspace.read() as connection:
        for cohort in cohorts.list_cohorts(connection, workspace.programme.id):
            own = cohorts.entry_ids(connection, cohort.id).keys() - lines.check_lines(connection, [cohort.id])
            # The same lines again are the same stage again: a further stage holds only those that were kept.
            sources = [each for each, earlier in members.items() if 2 * len(own & earlier) > len(own)]
            steps[cohort.id] = max((steps[each] + bool(members[each] - own) for each in sources), default=0)
            members[cohort.id] = own
    return steps
