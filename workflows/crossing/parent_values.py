"""What a line passes on in each trait: its GEBV where a prediction gave one, and else its value as shown."""

import numpy as np

from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.traits import Basis
from workflows.catalogue.traits import MEASURED
from workflows.selections.scales import known_mean


def gebv_beside(cohort: CohortData, column: int) -> int | None:
    """For a column of genetic values, the GEBVs for the same sites, unless they come from an earlier run."""
    shown = cohort.columns[column]
    if shown.basis != Basis.GENETIC_VALUE:
        return None
    label = Basis.GEBV.join(shown.label.rsplit(shown.basis, 1))
    latest = {each.column: each.import_id for each in cohort.value_versions}
    beside = (at for at, each in enumerate(cohort.columns) if (each.basis, each.label) == (Basis.GEBV, label))
    return next((at for at in beside if latest[at] >= latest[column]), None)


def parent_values(cohort: CohortData, column: int) -> Floats:
    """(entries,) for one of the cohort's columns.

    GEBVs are deviations. They get the mean of the values shown, in which limits and checks are given.
    """
    shown, at = cohort.stored_values[:, column], gebv_beside(cohort, column)
    if at is None:
        return shown
    gebvs = cohort.stored_values[:, at] + known_mean(shown - cohort.stored_values[:, at])
    return np.where(np.isnan(gebvs), shown, gebvs)


def progeny_trait(trait: TraitColumn) -> str:
    """Its name without the basis, as in "yield at Hill", since the progeny's need not be the one on show."""
    return trait.name if trait.basis in MEASURED else "".join(trait.label.rsplit(f" {trait.basis}", 1))
