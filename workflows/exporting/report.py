"""A selection as one printable HTML file. Its charts are inline SVG, and it has no script."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from recommender.arrays import Floats
from storage.database import now
from storage.formats.out.tables import Table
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
MOST_COLUMNS = 9
"""In a table of means, on a printed page."""


def rendered(template: Path, **content: object) -> bytes:
    """The template may extend page.html."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(template.read_text(encoding="utf-8")).render(content).encode()


def report(workspace: Workspace, cohort: CohortData, state: State) -> bytes:
    gains, families = chosen.gains(cohort, state), chosen.families(cohort, state)
    reach = max(
        (abs(score) for gain in gains for score in (gain.chosen, gain.cohort, *gain.checks.values())),
        default=0,
    )
    return rendered(
        Path(__file__).with_suffix(".html"),
        programme=workspace.programme,
        cohort=cohort,
        selection=state.selection,
        made_at=now(),
        tally=verdicts.tally(cohort, state),
        gains=gains,
        with_arrow=chosen.with_arrow,
        reach=int(np.clip(np.ceil(reach), 1, 3)),
        means=list(_in_parts(chosen.means_table(cohort, state))),
        families=families[: chosen.MOST_FAMILIES],
        family_count=len(families),
        breadth=diversity.breadth(cohort, state),
        side=PLOT,
        plots=list(_plots(cohort, state, gains)),
        lines=chosen.lines_as_text(cohort, state),
        traits=len(scales.on_show(cohort, state.settings)),
        base=scales.base_in_force(cohort, state.settings),
        base_sentence=scales.base_sentence(cohort, state.settings),
        settings=settings_table(workspace, cohort, state),
    )


def _in_parts(means: Table) -> Iterator[Table]:
    """Where the checks do not fit beside the means, they follow in tables of their own."""
    first, width = len(chosen.MEANS), len(means.header)
    starts = [1, *range(first, width, MOST_COLUMNS - 1)] if width > MOST_COLUMNS else [1]
    for start, end in pairwise([*starts, width]):
        yield Table(
            [means.header[0], *means.header[start:end]], [[row[0], *row[start:end]] for row in means.rows]
        )


def _plots(cohort: CohortData, state: State, gains: list[chosen.Gain]) -> Iterator[dict[str, Any]]:
    """The trait that selection moved most, against each of those that follow it."""
    moved = [gain.shown for gain in sorted(gains, key=lambda gain: -abs(gain.chosen - gain.cohort))]
    accepted = np.array(verdicts.decisions(cohort, state)) == Verdict.ACCEPT
    layers = {"other": ~accepted & ~cohort.is_check, "accept": accepted, "check": cohort.is_check}
    for other in moved[1 : MOST_PLOTS + 1]:
        pair = [other, moved[0]]
        known = ~np.isnan([each.values for each in pair]).any(axis=0)
        if known.any():
            x, y = (_placed(each.values) for each in pair)
            points = np.column_stack([x, PLOT - y])
            yield {
                "axes": [(each.trait.name, *_ends(each)) for each in pair],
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
