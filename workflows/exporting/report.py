"""A selection as one printable HTML file. Its charts are inline SVG, and it has no script."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from recommender.arrays import Floats
from storage.database import now
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Verdict
from workflows.core.workspace import Workspace
from workflows.exporting.tables import settings_table
from workflows.ranking import diversity
from workflows.selections import scales, verdicts
from workflows.selections.state import State
from workflows.shortlist import chosen

PLOT = 300
"""The side of a scatter plot's frame, in SVG units."""
MOST_PLOTS = 4


def report(workspace: Workspace, cohort: CohortData, state: State) -> bytes:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    gains, families = chosen.gains(cohort, state), chosen.families(cohort, state)
    reach = max((abs(score) for gain in gains for score in (gain.chosen, *gain.checks.values())), default=0)
    return template.render(
        programme=workspace.programme,
        cohort=cohort,
        selection=state.selection,
        made_at=now(),
        tally=verdicts.tally(cohort, state),
        gains=gains,
        with_arrow=chosen.with_arrow,
        reach=int(np.clip(np.ceil(reach), 1, 3)),
        means=chosen.means_table(cohort, state),
        families=families[: chosen.MOST_FAMILIES],
        family_count=len(families),
        breadth=diversity.breadth(cohort, state),
        side=PLOT,
        plots=list(_plots(cohort, state)),
        lines=chosen.lines_as_text(cohort, state),
        against=state.settings.against_check,
        settings=settings_table(workspace, cohort, state),
    ).encode()


def _plots(cohort: CohortData, state: State) -> Iterator[dict[str, Any]]:
    """The trait that selection moved most, against each of those that follow it."""
    by_gain = sorted(chosen.gains(cohort, state), key=lambda gain: -abs(gain.chosen))
    columns = [cohort.traits.index(gain.trait) for gain in by_gain[: MOST_PLOTS + 1]]
    decided, shown = np.array(verdicts.decisions(cohort, state)), scales.shown(cohort)
    accepted = decided == Verdict.ACCEPT
    layers = {"other": ~accepted & ~cohort.is_check, "accept": accepted, "check": cohort.is_check}
    for column in columns[1:]:
        pair = [column, columns[0]]
        known = ~np.isnan(cohort.values[:, pair]).any(axis=1)
        if known.any():
            x, y = (_placed(cohort.values[:, at]) for at in pair)
            points = np.column_stack([x, PLOT - y])
            yield {
                "axes": [(cohort.traits[at].name, *_ends(shown[at])) for at in pair],
                "layers": {name: _dots(points[known & members]) for name, members in layers.items()},
            }


def _placed(values: Floats) -> Floats:
    low, high = np.nanmin(values), np.nanmax(values)
    placed: Floats = (values - low) / ((high - low) or 1) * PLOT
    return placed


def _ends(shown: scales.ShownTrait) -> tuple[str, str]:
    return shown.text(int(np.nanargmin(shown.values))), shown.text(int(np.nanargmax(shown.values)))


def _dots(points: Floats) -> str:
    """One path of dots. Those that would print on top of one another are drawn once."""
    return "".join(f"M{x} {y}h0" for x, y in np.unique((points / 2).round().astype(int) * 2, axis=0).tolist())
