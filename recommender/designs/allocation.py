"""How many plots each line has at each site."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recommender.arrays import Ints


class DesignKind(StrEnum):
    RCBD = "rcbd"
    ALPHA = "alpha"
    AUGMENTED = "augmented"
    P_REP = "p-rep"

    @property
    def has_replicates(self) -> bool:
        """Whether the field falls into parts that each hold every line once."""
        return self in (DesignKind.RCBD, DesignKind.ALPHA)


@dataclass(frozen=True)
class TrialPlan:
    """A design before it is randomised. The numbers are for one site."""

    kind: DesignKind
    replicates: int
    """The plots of each check, and of each line that is repeated."""
    sites_per_line: int
    block_size: int | None = None
    """The most plots in an incomplete block of an alpha or a p-rep design."""
    repeated: int = 0
    """How many lines a p-rep design repeats."""


def allocate(plan: TrialPlan, families: Ints, most_plots: Ints, sites: int, rng: np.random.Generator) -> Ints:
    """(lines, sites) plots. `most_plots` is what each line's seed can fill, over all sites.

    A line that is short of seed gives up repeats before it gives up sites, since a further site tells more.
    """
    plots = _over_sites(families, np.minimum(most_plots, plan.sites_per_line), sites, rng)
    if plan.kind.has_replicates:
        _replicate(plots, plan.replicates, most_plots, rng)
    elif plan.kind == DesignKind.P_REP:
        _repeat_some(plots, plan, families, most_plots, rng)
    return plots


def by_family(families: Ints, rng: np.random.Generator) -> Ints:
    """A random order of the lines in which sibs follow one another. Dealing it out in turn parts them."""
    names, family = np.unique(families, return_inverse=True)
    order: Ints = np.lexsort((rng.permutation(len(family)), rng.permutation(len(names))[family]))
    return order


def _over_sites(families: Ints, wanted: Ints, sites: int, rng: np.random.Generator) -> Ints:
    """Each line goes where its family is scarcest, and then where the field is emptiest."""
    present = np.zeros((len(families), sites), int)
    present[wanted == sites] = 1
    load, sibs, family = np.zeros(sites), np.zeros(sites), None
    for line in by_family(families, rng):
        if families[line] != family:
            sibs, family = np.zeros(sites), families[line]
        if wanted[line] < sites:
            chosen = np.lexsort((rng.random(sites), load, sibs))[: wanted[line]]
            present[line, chosen] = 1
            load[chosen] += 1
            sibs[chosen] += 1
    return present


def _replicate(plots: Ints, replicates: int, most_plots: Ints, rng: np.random.Generator) -> None:
    sites = plots.sum(axis=1)
    each = np.minimum(most_plots // np.maximum(sites, 1), replicates)
    plots *= each[:, None]
    for line in rng.permutation(np.flatnonzero(each < replicates)):
        emptiest = np.lexsort((rng.random(plots.shape[1]), plots.sum(axis=0), plots[line] == 0))
        plots[line, emptiest[: most_plots[line] - plots[line].sum()]] += 1


def _repeat_some(
    plots: Ints, plan: TrialPlan, families: Ints, most_plots: Ints, rng: np.random.Generator
) -> None:
    """No line is repeated at a second site while another, with seed enough, is repeated at none."""
    times = np.zeros(len(plots), int)
    for site in rng.permutation(plots.shape[1]):
        able = (plots[:, site] > 0) & (plots.sum(axis=1) + plan.replicates - 1 <= most_plots)
        order, left = by_family(families, rng), plan.repeated
        for turn in np.unique(times[able]):
            due = order[(able & (times == turn))[order]]
            if count := min(left, len(due)):
                # Even steps from a random start give every line one chance, and every family its share.
                plots[due[(np.arange(count) * len(due) + rng.integers(len(due))) // count], site] = (
                    plan.replicates
                )
                left -= count
        times += plots[:, site] > 1
