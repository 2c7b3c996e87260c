"""Finding lines by what is written of them."""

import numpy as np

from recommender.arrays import Bools
from storage.queries.cohort_data import CohortData
from workflows.core.cache import cached
from workflows.selections.state import State


def found_by(cohort: CohortData, state: State, text: str) -> Bools:
    """(entries,) the lines with that text in their name, family, cross, a text column, or what was said."""
    wanted = text.strip().casefold()
    found = np.array([wanted in known for known in _imported_texts(cohort)], dtype=bool)
    for entry, standing in state.standings.items():
        said = "\n".join((standing.note, standing.reason, *standing.tags))
        if entry in cohort.row_of and wanted in said.casefold():
            found[cohort.row_of[entry]] = True
    return found


@cached
def _imported_texts(cohort: CohortData) -> list[str]:
    columns = zip(cohort.names, cohort.families, cohort.crosses, cohort.attributes, strict=True)
    return ["\n".join(filter(None, (*names, *texts.values()))).casefold() for *names, texts in columns]
