"""The content of the desk for crosses, as plain values that are ready for JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recommender.arrays import Floats
from recommender.crossing.plans import STEPS
from storage.queries import programmes
from storage.queries.cohort_data import Origin
from storage.queries.selections import Selection, Verdict
from workflows.catalogue.pedigree import Pedigree, load_pedigree
from workflows.core.workspace import Workspace
from workflows.crossing.basis import basis
from workflows.crossing.cards import CrossFigures, cautions, cross_figures, most_gain, trait_decimals
from workflows.crossing.parent_values import progeny_trait
from workflows.crossing.planning import PlanInputs, plan_inputs, propose
from workflows.review.cards import marked
from workflows.review.news import situation
from workflows.review.screen import UNDO_DEPTH
from workflows.selections import log, scales
from workflows.selections.cross_log import ParentPair
from workflows.selections.state import UNREVIEWED

_CHOICES = {
    "verdicts": (Verdict.REJECT, Verdict.ACCEPT),
    "merit": (),
    "other": ("Too closely related", "Flowering does not match", "No seed", "Made before"),
    "tags": ("priority",),
    "longest": log.LONGEST_TEXT,
}
_MARGIN = 0.75
"""A trait's axis goes this many of the lines' standard deviations beyond the parents and the checks."""


def cross_screen(
    workspace: Workspace,
    plan: Selection,
    keep: Sequence[ParentPair] = (),
    position: int | None = None,
    *,
    with_names: bool = False,
) -> dict[str, Any]:
    """`keep` has the crosses that the browser still shows. `with_names` adds the possible parents."""
    with workspace.read() as connection:
        data_version = programmes.data_version(connection, workspace.programme.id)
    state = log.load(workspace, plan.id)
    inputs = plan_inputs(workspace, state)
    proposal, found = propose(workspace, inputs, state), inputs.predictions
    standings = {each.pair: each for each in inputs.marked.values()}
    pairs = list(dict.fromkeys([*(each.pair for each in inputs.decided), *proposal.proposed, *keep]))
    figures = cross_figures(inputs, pairs)
    against = cautions(workspace, inputs, figures, pairs)
    shown = scales.on_show(found.inputs.cohort, inputs.source.settings)
    columns, pedigree = [each.column for each in shown], load_pedigree(workspace)

    def card(pair: ParentPair) -> dict[str, Any]:
        decided = standings.get(pair)
        standing = decided.standing if decided else UNREVIEWED
        return {
            "id": _id(pair),
            "name": str(pair),
            "pair": pair,
            "family": decided and decided.stored.family,
            "by": standing.event and standing.event.made_by,
            "cautions": against[pair],
            "figures": _plain(figures[pair], columns) if pair in figures else None,
            **marked(standing),
        }

    names = {cross: str(each.pair) for cross, each in inputs.marked.items()}
    parents = {name for pair in pairs for name in pair}
    return {
        **situation(workspace, found.inputs.cohort, state, position, names),
        "choices": _CHOICES,
        "dataVersion": data_version,
        "target": proposal.crosses,
        "wanted": inputs.settings.wanted,
        "diversity": {"step": inputs.settings.diversity, "steps": STEPS},
        "coancestry": proposal.whole and round(float(proposal.whole.coancestry), 3),
        "mostGain": most_gain(inputs, proposal),
        "basis": basis(found),
        "genes": found.wanted.genes,
        "warning": " ".join(filter(None, [proposal.shortfall, *inputs.pools.warnings])),
        "traits": [_axis(inputs, each) for each in shown],
        "parents": {name: _parent(inputs, pedigree, name, columns) for name in parents},
        "lines": {_id(pair): card(pair) for pair in pairs},
        "queue": list(map(_id, proposal.proposed)),
        "steps": [
            {
                "id": step.event.uid,
                "before": {
                    _id(inputs.marked[mark.entry_id].pair): marked(before)
                    for mark, before in zip(step.event.marks, step.before, strict=True)
                },
            }
            for step in state.own_steps(workspace.user)[-UNDO_DEPTH:]
        ],
        "names": list(dict.fromkeys([*inputs.pools.names, *found.inputs.names])) if with_names else None,
    }


def _id(pair: ParentPair) -> str:
    return "\t".join(pair)


def _plain(figures: CrossFigures, columns: list[int]) -> dict[str, Any]:
    return {
        "mean": _numbers(figures.mean[columns]),
        "sd": _numbers(figures.sd[columns]),
        "best": _numbers(figures.usefulness[columns]),
        "merit": figures.merit,
        "coancestry": figures.coancestry,
        "carriers": figures.carriers,
        "share": figures.share_accepted,
        "toRaise": figures.to_raise,
    }


def _axis(inputs: PlanInputs, shown: scales.ShownTrait) -> dict[str, Any]:
    """In the trait's own unit, and the same for every cross."""
    found, column = inputs.predictions, shown.column
    cohort, values, goal = found.inputs.cohort, found.inputs.inheritance.values[:, column], found.wanted.goal
    known = cohort.values[:, column]
    checks = [
        row for row in scales.checks_in_view(cohort, inputs.source.settings) if not np.isnan(known[row])
    ]
    among = values[[*found.model.parents, *checks]]
    margin = _MARGIN * values.std() or 1.0
    return {
        "name": scales.with_unit(progeny_trait(shown.trait), shown.trait.unit),
        "direction": int(found.directions[column]),
        "decimals": trait_decimals(cohort, column),
        "range": _numbers(np.array([among.min() - margin, among.max() + margin])),
        "limits": _numbers(
            np.array([np.nan if end is None else end[column] for end in (goal.lower, goal.upper)])
        ),
        "checks": [[cohort.names[row], float(known[row])] for row in checks],
    }


def _parent(inputs: PlanInputs, pedigree: Pedigree, name: str, columns: list[int]) -> dict[str, Any]:
    lines, origin = inputs.predictions.inputs, pedigree.origins.get(name, Origin())
    row = lines.row_of.get(name)
    is_check = row is not None and row < len(lines.cohort.names) and lines.cohort.is_check[row]
    cross = " × ".join(filter(None, pedigree.parents.get(name, ())))
    return {
        "origin": " · ".join(dict.fromkeys(filter(None, ["check" * bool(is_check), origin.family, cross]))),
        "values": None if row is None else _numbers(lines.inheritance.values[row, columns]),
    }


def _numbers(values: Floats) -> list[float | None]:
    """JSON has neither NaN nor infinity."""
    return [float(f"{value:.7g}") if np.isfinite(value) else None for value in values.tolist()]
