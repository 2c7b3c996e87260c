"""From what the breeder has said to a whole plan, and the design that suits the plots where none is named."""

import math
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Any

from recommender.designs.allocation import DesignKind, TrialPlan
from recommender.errors import UserError
from workflows.core.wording import counted
from workflows.planting.entries import TrialEntries
from workflows.planting.request import DesignRequest

_USUAL_REPLICATES = 2
_MOST_PROPOSED_REPLICATES = 4
_LARGEST_COMPLETE_BLOCK = 16
_LARGEST_USUAL_BLOCK = 20
_USUAL_REPEATED, _FEWEST_REPEATED = 0.25, 0.1
"""Shares of a site's lines."""
_ERROR_DEGREES = 12
"""Of freedom, which an augmented design's checks should give."""


@dataclass(frozen=True)
class TrialSize:
    lines: int
    checks: int
    sites: int
    usual_plots: int
    """How many the seed of the middle line can fill."""

    @classmethod
    def of(cls, entries: TrialEntries, sites: int) -> "TrialSize":
        usual = median_low(each.most_plots for each in entries.lines)
        return cls(len(entries.lines), len(entries.checks), sites, usual)

    def lines_at_a_site(self, sites_per_line: int) -> int:
        return math.ceil(self.lines * sites_per_line / self.sites)


def planned(request: DesignRequest, size: TrialSize) -> tuple[TrialPlan, str]:
    """The plan, and why it was chosen if the breeder named no design."""
    if request.kind:
        return _completed(request, request.kind, size), ""
    if request.replicates or request.block_size or request.repeated:
        raise UserError("Replicates, blocks and repeated lines belong to a design. Name one (--design).")
    proposal, why = propose(size, request.room, request.sites_per_line)
    return _completed(replace(request, **proposal), DesignKind(proposal["kind"]), size), why


def propose(size: TrialSize, room: int | None, sites_per_line: int | None) -> tuple[dict[str, Any], str]:
    """The parts of a request that suit this many plots at each site, and why.

    Every line at every site comes first, since lines differ more between sites than between replicates.
    """
    most = sites_per_line or min(size.sites, size.usual_plots)
    for each in [most] if sites_per_line else range(most, 0, -1):
        if found := _at_each_site(size, room, each):
            proposal, why = found
            if each < size.sites and not sites_per_line:
                short = "Most lines have too little seed" if each == most else "There are too few plots"
                why = (
                    f"{short} for every line at every site. So each line goes to {each} of the {size.sites} "
                    f"(sparse testing), and families and checks tie the sites together. {why}"
                )
            return proposal | {"sites_per_line": each}, why
    fewest = sites_per_line or 1
    for_checks = _USUAL_REPLICATES * size.checks
    needed = size.lines_at_a_site(fewest) + (for_checks or 1)
    fitting = ((room or 0) - (for_checks or 1)) * size.sites // fewest
    raise UserError(
        f"{counted(size.lines, 'line')} and {counted(size.checks, 'check')} need at least {needed:,} plots "
        f"at each of {counted(size.sites, 'site')}, not {room:,}."
        + f" Add plots or sites, or keep {counted(fitting, 'line')}."
        * (fitting > 0)
    )


def _at_each_site(
    size: TrialSize, room: int | None, sites_per_line: int
) -> tuple[dict[str, Any], str] | None:
    lines, checks = size.lines_at_a_site(sites_per_line), size.checks
    usual = _USUAL_REPLICATES + (size.sites == 1)
    by_room = usual if room is None else min(room // (lines + checks), _MOST_PROPOSED_REPLICATES)
    replicates = min(by_room, size.usual_plots // sites_per_line)
    if replicates > 1:
        enough = (
            f"Most lines have seed for {replicates} replicates"
            if replicates < by_room
            else f"With no limit on plots, {replicates} replicates are usual"
            if room is None
            else f"There are plots for {replicates} replicates"
        )
        small = lines + checks <= _LARGEST_COMPLETE_BLOCK
        why = (
            f"A replicate of {lines + checks} plots is small enough to be one block of even ground."
            if small
            else f"A replicate of {lines + checks:,} plots is seldom even, so it is cut into small blocks."
        )
        kind = DesignKind.RCBD if small else DesignKind.ALPHA
        return {"kind": kind, "replicates": replicates}, f"{enough}. {why}"
    by_seed = size.usual_plots <= sites_per_line
    short = f"There {'is too little seed' if by_room > 1 else 'are too few plots'} for two replicates."
    spare = math.ceil(_USUAL_REPEATED * lines) if by_room > 1 else (room or 0) - lines - 2 * checks
    if spare < 0 or (spare == 0 and not checks):
        return None
    if checks and (by_seed or spare < _FEWEST_REPEATED * lines):
        why = "Each line has one plot at a site, and the checks in every block measure the ground."
        return {"kind": DesignKind.AUGMENTED}, f"{short} {why}"
    why = "The spare plots repeat some of the lines, which measures the error and tests those lines better."
    return {"kind": DesignKind.P_REP, "repeated": min(spare, lines)}, f"{short} {why}"


def _completed(request: DesignRequest, kind: DesignKind, size: TrialSize) -> TrialPlan:
    sites_per_line = request.sites_per_line or size.sites
    if size.lines * sites_per_line < size.sites:
        raise UserError(f"Some sites would have no line. Name at most {size.lines * sites_per_line}.")
    if request.repeated and kind != DesignKind.P_REP:
        raise UserError(
            "Only a p-rep design repeats some of the lines. Choose it, or leave their number out."
        )
    if request.block_size and kind == DesignKind.RCBD:
        raise UserError("A complete block holds every line. For smaller blocks, choose the design alpha.")
    lines = size.lines_at_a_site(sites_per_line)
    plan = TrialPlan(kind, request.replicates or _USUAL_REPLICATES, sites_per_line, request.block_size)
    if kind == DesignKind.AUGMENTED:
        return replace(plan, replicates=_augmented_blocks(request, lines, size.checks), block_size=None)
    if kind != DesignKind.RCBD and plan.replicates < 2:
        raise UserError(
            f"The design {kind} needs at least 2 replicates. For one plot a line, choose augmented."
        )
    if kind == DesignKind.ALPHA:
        return replace(plan, block_size=plan.block_size or _usual_block_size(request, lines + size.checks))
    if kind == DesignKind.P_REP:
        if (request.repeated or 0) > lines:
            raise UserError(f"A site has only {counted(lines, 'line')} to repeat.")
        spare = (request.room or math.inf) - lines - size.checks * plan.replicates
        usual = min(math.ceil(_USUAL_REPEATED * lines), max(spare / (plan.replicates - 1), 1))
        return replace(plan, repeated=request.repeated or int(usual))
    return plan


def _usual_block_size(request: DesignRequest, entries: int) -> int:
    """Near the square root. Better one that makes equal blocks, and better still one that fills the rows."""
    root = min(math.sqrt(entries), _LARGEST_USUAL_BLOCK)
    widths = [each.cols for each in request.fields if each.cols]

    def cost(size: int) -> float:
        return (
            # Blocks that are too small lose more efficiency than those that are too large.
            max(math.log(size / root), 2 * math.log(root / size))
            + 0.1 * bool(entries % size)
            + 6 * (-entries % size) / entries
            + 0.5 * any(w % size for w in widths)
        )

    return min(range(2, _LARGEST_USUAL_BLOCK + 1), key=cost)


def _augmented_blocks(request: DesignRequest, lines: int, checks: int) -> int:
    """Every block holds each check once, so the blocks are the checks' replicates."""
    if not checks:
        raise UserError(
            "An augmented design rests on checks, and the cohort has none. Mark some, or choose p-rep."
        )
    # One replicate is what the lines have in any case.
    given = request.replicates if request.replicates != 1 else None
    if request.block_size:
        if request.block_size <= checks:
            raise UserError(f"Every block holds all the checks, so it needs at least {checks + 1} plots.")
        blocks = math.ceil(lines / (request.block_size - checks))
        if given not in (None, blocks):
            raise UserError(
                f"Blocks of {request.block_size} give each check {counted(blocks, 'plot')}, not {given}. "
                "Give the block size or the replicates, not both."
            )
        return blocks
    if given and given > lines:
        raise UserError(f"{counted(lines, 'line')} can fill at most {counted(lines, 'block')}.")
    for_error = math.ceil(_ERROR_DEGREES / max(checks - 1, 1)) + 1
    # The checks take no more than about a quarter of the field.
    usual = min(max(for_error, lines // (2 * _LARGEST_USUAL_BLOCK)), lines // (3 * checks))
    if request.room:
        usual = min(usual, (request.room - lines) // checks)
    return given or min(max(usual, 2), lines)
