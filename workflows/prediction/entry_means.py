"""Entry means as records to learn from: cohorts' uploaded values, and the weights that come with means."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from recommender.errors import UserError
from storage.formats import words
from storage.formats.trait_headings import parse_heading
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace
from workflows.trials.counts import last_year_for

MOST_WEIGHT = 100
"""Times the usual one, so that a standard error near zero cannot make one mean count for all."""
_STANDARD_ERROR = re.compile(
    r"(?<![a-z])(?:sem?|s\.e\.?|(?:std|standard)[ ._]?err(?:or)?)(?![a-z])", re.IGNORECASE
)
_PREDICTED = re.compile(r"(?<![a-z])g?ebvs?(?![a-z])", re.IGNORECASE)
_OF_PLOTS = ("location", "name", "set", "rep", "block", "plot", "row", "col")


def uploaded_means(workspace: Workspace) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, int]]:
    """A layout, values and directions as for plots, with each cohort as one trial.

    GEBVs are left out: they hold the markers already, which would seem to predict them almost perfectly.
    """
    layouts, tables, directions = [], [], dict[str, int]()
    for info in list_cohorts(workspace):
        cohort = load_cohort(workspace, info.id)
        wanted = {
            at: each.name
            for at, each in enumerate(cohort.columns)
            if each.basis == Basis.UPLOADED and not _PREDICTED.search(each.name)
        }
        if wanted:
            directions |= {name: cohort.columns[at].direction for at, name in wanted.items()}
            source = max(each.import_id for each in cohort.value_versions if each.column in wanted)
            facts = {"env": info.name, "year": last_year_for(info) or np.nan, "import_id": source}
            layouts.append(pd.DataFrame({"line_id": cohort.line_ids, "is_check": cohort.is_check} | facts))
            tables.append(pd.DataFrame(cohort.stored_values[:, list(wanted)], columns=list(wanted.values())))
    if not layouts:
        return pd.DataFrame(columns=["line_id", "is_check", "env", "year", *_OF_PLOTS]), pd.DataFrame(), {}
    layout = pd.concat(layouts, ignore_index=True).assign(**dict.fromkeys(_OF_PLOTS, np.nan))
    return layout.astype({"year": float}), pd.concat(tables, ignore_index=True), directions


def is_standard_error(column: str) -> bool:
    return bool(_STANDARD_ERROR.search(column))


def standard_error_of(trait: str, columns: Sequence[str]) -> str | None:
    """The column that is named as the trait's standard error, or one called just "SE" that follows it."""

    def stem(name: str) -> str:
        return words.key(parse_heading(name).stem)

    for before, column in zip([None, *columns], columns, strict=False):
        if column != trait and is_standard_error(column):
            rest = _STANDARD_ERROR.sub("", column).strip(" ._-()")
            if stem(rest) == stem(trait) if rest else before == trait:
                return column
    return None


def precision(given: "pd.Series[float]", *, standard_errors: bool) -> "pd.Series[float]":
    """Weights or standard errors as `Plots.precisions` takes them. A mean without one gets the usual."""
    if (given < 0).any() or not (given > 0).any():
        raise UserError(
            f"{given.name} cannot weigh the means: it needs numbers above zero. Name another column."
        )
    usual, most = given[given > 0].median(), MOST_WEIGHT ** (0.5 if standard_errors else 1)
    kind = "standard_error" if standard_errors else "weight"
    return given.fillna(usual).clip(usual / most, usual * most).rename(kind)
