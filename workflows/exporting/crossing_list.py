"""A plan's accepted crosses as a workbook, a CSV file and a printable page."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from recommender.errors import UserError
from storage.database import now
from storage.formats.out.tables import Table, csv_bytes
from storage.formats.out.workbook import Worksheet, workbook_bytes
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import file_stem, fixed
from workflows.core.workspace import Workspace
from workflows.crossing.basis import basis
from workflows.crossing.cards import CrossFigures, cautions, cross_figures, trait_decimals
from workflows.crossing.parent_values import progeny_trait
from workflows.crossing.planning import plan_inputs
from workflows.exporting.report import rendered
from workflows.selections import cross_log, log
from workflows.selections.cross_log import DecidedCross, ParentPair
from workflows.selections.scales import with_unit

_FIGURES = ("share_accepted", "progeny_to_raise", "merit", "coancestry", "carrying_genes")
_OF_A_TRAIT = ("mean", "sd", "usefulness")


@dataclass(frozen=True, eq=False)
class CrossingList:
    workspace: Workspace
    cohort: CohortData
    plan: Selection
    crosses: list[DecidedCross]
    """By family name."""
    basis: list[str]
    figures: dict[ParentPair, CrossFigures] = field(default_factory=dict)
    cautions: dict[ParentPair, list[str]] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        traits = [f"{progeny_trait(trait)} {part}" for trait in self.cohort.traits for part in _OF_A_TRAIT]
        header = ["family", "female", "male", *_FIGURES, *traits, "note", "caution"]
        rows: list[list[object]] = [
            [
                each.stored.family,
                *each.pair,
                *(self._numbers(each.pair) or [None] * (len(_FIGURES) + len(traits))),
                _note(each),
                "; ".join(self.cautions.get(each.pair, ())),
            ]
            for each in self.crosses
        ]
        return Table(header, rows)

    @cached_property
    def parents(self) -> Table:
        """The most used first."""
        females, males = (Counter(each.pair[side] for each in self.crosses) for side in (0, 1))
        uses = sorted((females + males).items(), key=lambda each: (-each[1], each[0]))
        rows: list[list[object]] = [[name, count, females[name], males[name]] for name, count in uses]
        return Table(["parent", "crosses", "as_female", "as_male"], rows)

    @property
    def tally(self) -> dict[str, str]:
        return {"Crosses": f"{len(self.crosses):,}", "Parents": f"{len(self.parents.rows):,}"}

    @property
    def doubts(self) -> list[str]:
        return [f"{pair}: {'; '.join(said)}." for pair, said in self.cautions.items() if said]

    def _numbers(self, pair: ParentPair) -> list[object]:
        if (found := self.figures.get(pair)) is None:
            return []
        traits = range(len(self.cohort.traits))
        return [
            *(found.share_accepted, found.to_raise, found.merit, found.coancestry, found.carriers),
            *(float(f"{getattr(found, part)[at]:.7g}") for at in traits for part in _OF_A_TRAIT),
        ]


def crossing_list(workspace: Workspace, plan: Selection) -> CrossingList:
    """The crosses come out even where they can no longer be predicted."""
    state, cohort = log.load(workspace, plan.id), load_cohort(workspace, plan.cohort_id)
    crosses = sorted(cross_log.with_verdict(workspace, state, Verdict.ACCEPT), key=cross_log.by_family)
    try:
        inputs = plan_inputs(workspace, state)
    except UserError as error:
        return CrossingList(workspace, cohort, state.selection, crosses, [str(error)])
    pairs = [each.pair for each in crosses]
    figures = cross_figures(inputs, pairs)
    said = [
        *basis(inputs.predictions),
        f"The number to raise gives {inputs.settings.wanted:,} that you would accept, on average. "
        "Merit is the best tenth's mean on your index, in standard deviations from the cohort's mean.",
    ]
    against = cautions(workspace, inputs, figures, pairs)
    return CrossingList(workspace, cohort, state.selection, crosses, said, figures, against)


def _note(cross: DecidedCross) -> str:
    standing = cross.standing
    return "; ".join(filter(None, (standing.reason, *standing.tags, standing.note)))


def _workbook(listed: CrossingList) -> bytes:
    decimals = dict.fromkeys(_FIGURES, 2) | {"progeny_to_raise": 0}
    for at, trait in enumerate(listed.cohort.traits):
        columns = (f"{progeny_trait(trait)} {part}" for part in _OF_A_TRAIT)
        decimals |= dict.fromkeys(columns, trait_decimals(listed.cohort, at))
    plan = listed.plan
    heading = f"{listed.workspace.programme.label}, cohort {listed.cohort.info.name}, {plan.name}"
    about = [f"{heading}{'' if plan.finished_at else ' (not finished)'}.", *listed.basis]
    return workbook_bytes(
        {
            "Crosses": Worksheet(listed.table, decimals),
            "Parents": Worksheet(listed.parents),
            "About": Worksheet(Table(["about"], [[sentence] for sentence in about])),
        }
    )


def _page(listed: CrossingList) -> bytes:
    cohort = listed.cohort
    crosses = Table(["Family", "Female", "Male", "You would accept", "To raise", "Note"], [])
    crosses.header.extend(["Date", "Crossed", "Seeds"])
    traits = Table(
        ["Family", *(with_unit(progeny_trait(each), each.unit) for each in cohort.traits if listed.figures)],
        [],
    )
    places = [trait_decimals(cohort, at) for at in range(len(cohort.traits))]
    for each in listed.crosses:
        found = listed.figures.get(each.pair)
        share = f"{found.share_accepted:.0%}" if found else "–"
        count = f"{found.to_raise:,}" if found and found.to_raise else "–"
        note = "; ".join(filter(None, (_note(each), *listed.cautions.get(each.pair, ()))))
        crosses.rows.append([each.stored.family, *each.pair, share, count, note, "", "", ""])
        if found:
            spreads = (
                f"{fixed(found.mean[at], n)} ± {fixed(found.sd[at], n)}" for at, n in enumerate(places)
            )
            traits.rows.append([each.stored.family, *spreads])
    return rendered(
        Path(__file__).with_suffix(".html"),
        programme=listed.workspace.programme,
        made_at=now(),
        cohort=cohort.info.name,
        plan=listed.plan,
        tally=listed.tally,
        crosses=crosses,
        parents=Table(["Parent", "Crosses", "As female", "As male"], listed.parents.rows),
        traits=traits,
        basis=listed.basis,
    )


@dataclass(frozen=True)
class CrossingExport:
    label: str
    build: Callable[[CrossingList], bytes]

    def content(self, workspace: Workspace, plan: Selection) -> bytes:
        return self.build(crossing_list(workspace, plan))


CROSSING_EXPORTS = {
    ".xlsx": CrossingExport("Excel workbook", _workbook),
    ".html": CrossingExport("Printable page", _page),
    ".csv": CrossingExport("CSV", lambda listed: csv_bytes(*listed.table)),
}
"""By the file's suffix."""


def file_name(workspace: Workspace, plan: Selection, suffix: str) -> str:
    cohort = load_cohort(workspace, plan.cohort_id).info
    return file_stem(workspace.programme.label, cohort.name, plan.name) + suffix
