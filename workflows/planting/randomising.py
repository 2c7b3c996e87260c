"""From a request and the lines to a randomised design. The same of both give the same design and ids."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from recommender.arrays import Ints
from recommender.designs.allocation import DesignKind, TrialPlan, allocate
from recommender.designs.blocking import BlockedPlots, put_in_blocks
from recommender.designs.efficiency import a_efficiency
from recommender.designs.placing import FieldShape, place, usual_size
from recommender.errors import UserError
from storage.formats.plots.design_ids import design_code
from storage.formats.plots.records import dated
from storage.formats.words import folded, some
from storage.queries.designs import SownPlot
from workflows.core.wording import counted
from workflows.planting.design import SownField, TrialDesign, with_fillers
from workflows.planting.entries import TrialEntries
from workflows.planting.proposing import TrialSize, planned, propose
from workflows.planting.request import MOST_PLOTS, TITLES, DesignRequest, FieldChoice

_MOST_BLOCKS = 3_000
"""At one site of an alpha design. The search grows with the cube of their number."""


def randomise(
    request: DesignRequest, entries: TrialEntries, year: int, taken: Collection[str]
) -> TrialDesign:
    """`taken` are the names of the programme's other trials."""
    size = TrialSize.of(entries, len(request.fields))
    plan, reason = planned(request, size)
    everyone = [*entries.lines, *entries.checks]
    families = pd.factorize(pd.Series([each.family or None for each in everyone], dtype=object))[0]
    is_check = np.arange(len(everyone)) >= size.lines
    # Each site has random numbers of its own, so that changing one field leaves the others as they are.
    shared, *own = np.random.default_rng(request.seed).spawn(1 + size.sites)
    most_plots = np.array([each.most_plots for each in entries.lines])
    plots = allocate(plan, families[: size.lines], most_plots, size.sites, shared)
    plots = np.vstack([plots, np.full((size.checks, size.sites), plan.replicates)])
    _refuse_unfit(request, plan, entries, plots)

    layouts: list[tuple[FieldShape, list[SownPlot]]] = []
    efficiencies = []
    for choice, here, rng in zip(request.fields, plots.T, own, strict=True):
        blocked = put_in_blocks(plan, here, families, is_check, rng)
        shape = _shape(choice, blocked, request.plots)
        if sum(each.places for each, _ in layouts) + shape.places > MOST_PLOTS:
            raise UserError(
                f"A design has at most {MOST_PLOTS:,} plots with its fillers. Make the fields smaller."
            )
        lines, *counts = place(blocked, is_check, shape, rng)
        numbered = (np.column_stack([blocked.replicates, blocked.blocks, *counts]) + 1).tolist()
        sown = [
            SownPlot(everyone[line].name, line >= size.lines, *numbers)
            for line, numbers in zip(lines.tolist(), numbered, strict=True)
        ]
        layouts.append((shape, sown))
        if plan.kind == DesignKind.ALPHA:
            efficiencies.append(a_efficiency(lines, blocked.blocks))
    if 0 in efficiencies:
        raise UserError(
            "These blocks share too few lines for all of them to be compared, perhaps for lack of seed. "
            "Choose larger blocks, or an augmented design."
        )
    envs = _trial_names(request.fields, year, taken)
    code = design_code(repr((year, envs, layouts)))
    fields = [
        SownField(choice.site.strip(), env, shape, with_fillers(code, site, shape, sown))
        for site, (choice, env, (shape, sown)) in enumerate(
            zip(request.fields, envs, layouts, strict=True), 1
        )
    ]
    summary = [*_summary(plan, size, fields, efficiencies), *_on_seed(plan, entries, plots)]
    in_store = {each.name: each.seed for each in (*everyone, *entries.without_seed) if each.seed is not None}
    return TrialDesign(code, plan.kind, year, request, fields, summary, reason, in_store)


def _trial_names(fields: Sequence[FieldChoice], year: int, taken: Collection[str]) -> list[str]:
    used, names = set(map(folded, taken)), []
    for name in (dated(each.site.strip(), str(year)) for each in fields):
        copies = (name if copy == 1 else f"{name} ({copy})" for copy in count(1))
        names.append(next(each for each in copies if folded(each) not in used))
        used.add(folded(names[-1]))
    return names


def _shape(choice: FieldChoice, blocked: BlockedPlots, most_places: int | None) -> FieldShape:
    plots, rows, cols = len(blocked.lines), choice.rows, choice.cols
    if not (rows or cols):
        rows, cols = usual_size(blocked, most_places)
    cols = cols or math.ceil(plots / (rows or 1))
    return FieldShape(rows or math.ceil(plots / cols), cols, choice.serpentine, choice.first_plot)


def _refuse_unfit(request: DesignRequest, plan: TrialPlan, entries: TrialEntries, plots: Ints) -> None:
    """Before the search, which takes the time."""
    sites, needed = len(request.fields), plots.sum(axis=0).tolist()
    if sum(needed) > MOST_PLOTS:
        raise UserError(f"That makes {sum(needed):,} plots, and a design has at most {MOST_PLOTS:,}.")
    if short := [each for each in entries.checks if each.most_plots < plan.replicates * sites]:
        raise UserError(
            f"The check {short[0].name} has seed for {counted(short[0].most_plots, 'plot')}, and this design "
            f"gives each check {plan.replicates * sites}. Find more seed, or take fewer replicates or sites."
        )
    if not plots[: len(entries.lines)].any(axis=0).all():
        raise UserError("The seed does not reach to every site. Name fewer sites.")
    if plan.kind == DesignKind.ALPHA and max(needed) > _MOST_BLOCKS * (plan.block_size or 0):
        least = math.ceil(max(needed) / _MOST_BLOCKS)
        raise UserError(f"A site has at most {_MOST_BLOCKS:,} incomplete blocks. Make them of {least} plots.")
    for choice, need in zip(request.fields, needed, strict=True):
        rows, cols = choice.rows, choice.cols
        if rows and cols and rows * cols < need:
            has = f"{counted(rows, 'row')} of {cols:,} hold {rows * cols:,}"
            larger = f"{math.ceil(need / cols):,} rows would do, or {math.ceil(need / rows):,} columns."
        elif request.plots and request.plots < need:
            has, larger = f"only {request.plots:,} are available", ""
        else:
            continue
        said = [f"{choice.site} needs {need:,} plots, and {has}.", larger, _smaller(request, plan, entries)]
        raise UserError(" ".join(filter(None, said)))


def _smaller(request: DesignRequest, plan: TrialPlan, entries: TrialEntries) -> str:
    """The nearest design that fits the fields as they are."""
    size = TrialSize.of(entries, len(request.fields))
    fitting = (request.room or 0) // (size.lines_at_a_site(plan.sites_per_line) + size.checks)
    if plan.kind.has_replicates and 2 <= fitting < plan.replicates:
        return f"As it is, it takes {fitting} replicates."
    try:
        proposal, _ = propose(size, request.room, None)
        plain = replace(request, replicates=None, block_size=None, repeated=None)
        nearest, _ = planned(replace(plain, **proposal), size)
    except UserError as error:
        return str(error)
    sparse = f", each line at {counted(nearest.sites_per_line, 'site')}" * (
        nearest.sites_per_line < size.sites
    )
    return f"As it is, it takes the design {nearest.kind} with {_replication(nearest)}{sparse}."


def _replication(plan: TrialPlan) -> str:
    if plan.kind == DesignKind.P_REP:
        return f"{counted(plan.repeated, 'line')} repeated at a site"
    return counted(plan.replicates, "replicate" if plan.kind.has_replicates else "block")


def _summary(
    plan: TrialPlan, size: TrialSize, fields: Sequence[SownField], efficiencies: Sequence[float]
) -> Iterator[str]:
    sown, places = sum(len(each.sown) for each in fields), sum(each.shape.places for each in fields)
    if plan.kind == DesignKind.P_REP:
        repeated = (
            pd.Series([p.line for p in each.sown if not p.is_check]).value_counts() for each in fields
        )
        plan = replace(plan, repeated=max(int((each > 1).sum()) for each in repeated))
    largest = max(pd.Series([plot.block for plot in each.sown]).value_counts().max() for each in fields)
    blocks = f" in blocks of up to {largest} plots" * (plan.kind == DesignKind.ALPHA)
    yield (
        f"{TITLES[plan.kind]}: {counted(size.lines, 'line')} and {counted(size.checks, 'check')} at "
        f"{counted(size.sites, 'site')}, with {_replication(plan)}{blocks}. That is {counted(sown, 'plot')}"
        + f" and {counted(places - sown, 'filler')}" * (places > sown)
        + "."
    )
    if plan.sites_per_line < size.sites:
        yield f"Sparse testing: each line is at {plan.sites_per_line} of the sites, and each check at all."
    if efficiencies:
        yield f"Its A-efficiency is {min(efficiencies):.3f}, against 1 for complete blocks on even ground."


def _on_seed(plan: TrialPlan, entries: TrialEntries, plots: Ints) -> Iterator[str]:
    full = plan.sites_per_line * (plan.replicates if plan.kind.has_replicates else 1)
    totals = zip(entries.lines, plots.sum(axis=1).tolist(), strict=False)
    if short := [f"{each.name} ({total})" for each, total in totals if total < full]:
        yield f"Short of seed, and so with fewer than {full} plots: {some(short, 12)}."
    if entries.without_seed:
        yield f"Left out for lack of seed: {some((each.name for each in entries.without_seed), 12)}."
