"""What the breeder asks of a design. Whatever is None is left to the app."""

from dataclasses import asdict, dataclass
from typing import Any

from recommender.designs.allocation import DesignKind
from recommender.errors import UserError
from storage.formats.words import folded

MOST_PLOTS = 50_000
"""Over all sites, fillers included."""
MOST_SITES = 100
MOST_REPLICATES = 50
SEEDS = 1_000_000_000
FIRST_PLOT = 101
TITLES = {
    DesignKind.RCBD: "Randomised complete blocks",
    DesignKind.ALPHA: "Incomplete blocks (alpha)",
    DesignKind.AUGMENTED: "Augmented",
    DesignKind.P_REP: "Partially replicated (p-rep)",
}


@dataclass(frozen=True)
class FieldChoice:
    site: str
    rows: int | None = None
    cols: int | None = None
    serpentine: bool = True
    first_plot: int = FIRST_PLOT


@dataclass(frozen=True)
class SeedStock:
    """Amounts are in any one unit."""

    per_plot: float | None = None
    column: str | None = None
    """Of the cohort."""
    typed: tuple[tuple[str, float], ...] = ()
    """By line, in place of the column's."""


@dataclass(frozen=True)
class DesignRequest:
    fields: tuple[FieldChoice, ...]
    kind: DesignKind | None = None
    replicates: int | None = None
    block_size: int | None = None
    repeated: int | None = None
    sites_per_line: int | None = None
    plots: int | None = None
    """Available at each site."""
    stock: SeedStock = SeedStock()
    year: int | None = None
    seed: int | None = None
    """Of the randomisation."""

    @property
    def room(self) -> int | None:
        """The plots that the smallest field can hold, where that is known."""
        sizes = [each.rows * each.cols for each in self.fields if each.rows and each.cols]
        return min(filter(None, [self.plots, *sizes]), default=None)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "DesignRequest":
        stock = stored["stock"] | {"typed": tuple(map(tuple, stored["stock"]["typed"]))}
        parts: dict[str, Any] = {
            "fields": tuple(FieldChoice(**each) for each in stored["fields"]),
            "kind": stored["kind"] and DesignKind(stored["kind"]),
            "stock": SeedStock(**stock),
        }
        return cls(**stored | parts)


def check(request: DesignRequest) -> None:
    """What can be refused without a look at the lines."""
    sites = [folded(each.site).strip() for each in request.fields]
    if not sites or not all(0 < len(site) <= 100 and site.isprintable() for site in sites):
        raise UserError("Name each site of the trial, in at most 100 letters.")
    if twice := [each.site for at, each in enumerate(request.fields) if sites[at] in sites[:at]]:
        raise UserError(f"{twice[0]} is named twice. Give two fields at one site a name each.")
    ranges = [
        ("The number of sites", len(sites), 1, MOST_SITES),
        ("The number of replicates", request.replicates, 1, MOST_REPLICATES),
        ("The block size", request.block_size, 2, MOST_PLOTS),
        ("The number of repeated lines", request.repeated, 1, MOST_PLOTS),
        ("The number of sites for each line", request.sites_per_line, 1, len(sites)),
        ("The number of plots at each site", request.plots, 1, MOST_PLOTS),
        ("The year", request.year, 1900, 2200),
        ("The randomisation's seed", request.seed, 0, SEEDS),
    ]
    for each in request.fields:
        ranges += [
            (f"The number of rows at {each.site}", each.rows, 1, MOST_PLOTS),
            (f"The number of columns at {each.site}", each.cols, 1, MOST_PLOTS),
            (f"The first plot number at {each.site}", each.first_plot, 1, 9_000_000),
        ]
    for what, number, least, most in ranges:
        if number is not None and not least <= number <= most:
            raise UserError(f"{what} must be from {least} to {most:,}, not {number}.")
