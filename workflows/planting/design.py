"""A design as it goes to the field, whether it has been stored or not."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from recommender.designs.allocation import DesignKind
from recommender.designs.placing import FieldShape
from storage.formats.plots.design_ids import design_id
from storage.queries.designs import SownPlot
from workflows.core.wording import counted
from workflows.planting.request import DesignRequest


class FieldPlot(NamedTuple):
    """Everything counts from 1. A filler has no line, replicate or block."""

    plot_id: str
    plot: int
    row: int
    col: int
    line: str | None = None
    is_check: bool = False
    rep: int | None = None
    block: int | None = None


@dataclass(frozen=True)
class SownField:
    site: str
    env: str
    """The name of its trial."""
    shape: FieldShape
    plots: list[FieldPlot]
    """One for every place, by number."""

    @property
    def sown(self) -> list[FieldPlot]:
        """Without the fillers."""
        return [plot for plot in self.plots if plot.line is not None]

    @property
    def described(self) -> str:
        shape, fillers = self.shape, len(self.plots) - len(self.sown)
        way = "in a serpentine" if shape.serpentine else "from the left in every row"
        return (
            f"{counted(shape.rows, 'row')} × {counted(shape.cols, 'column')}. Plots {self.plots[0].plot} to "
            f"{self.plots[-1].plot}, numbered {way}"
            + f", with {counted(fillers, 'filler')}" * bool(fillers)
            + "."
        )


@dataclass(frozen=True)
class TrialDesign:
    code: str
    """With which its plot ids begin. It follows from the layout, so another layout has other ids."""
    kind: DesignKind
    year: int
    request: DesignRequest
    """With the seed of its randomisation."""
    fields: list[SownField]
    summary: list[str]
    """Sentences on what it is."""
    reason: str
    """Why it was proposed, if it was."""
    seed_in_store: Mapping[str, float]
    import_id: int = 0
    """Once it is stored."""

    @property
    def title(self) -> str:
        return f"{self.year}, {self.kind}, at {', '.join(each.site for each in self.fields)}"


def plots_by_line(fields: Iterable[SownField]) -> Counter[str]:
    return Counter(plot.line for each in fields for plot in each.plots if plot.line is not None)


def with_fillers(code: str, site: int, shape: FieldShape, sown: Iterable[SownPlot]) -> list[FieldPlot]:
    """Every place of the field with its number and id. `site` counts from 1."""
    at = {(plot.row, plot.col): plot for plot in sown}
    rows, cols = ((each + 1).tolist() for each in shape.walk(serpentine=shape.serpentine))
    plots = []
    for number, place in enumerate(zip(rows, cols, strict=True), start=shape.first_plot):
        plot = FieldPlot(design_id(code, site, number), number, *place)
        plots.append(plot._replace(**at[place]._asdict()) if place in at else plot)
    return plots
