"""A selection's verdicts, laid over its cohort's entries."""

from collections import Counter

import numpy as np

from recommender.arrays import Ints
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Verdict
from workflows.selections.state import State

NOT_REVIEWED = "not reviewed"
CHECK = "check"
DECISIONS = (Verdict.ACCEPT, Verdict.HOLD, Verdict.REJECT, NOT_REVIEWED, CHECK)


def decisions(cohort: CohortData, state: State) -> list[str]:
    """Each entry's verdict, or that it is a check or was not reviewed."""
    return [
        CHECK if is_check else state.of(entry).verdict or NOT_REVIEWED
        for entry, is_check in zip(cohort.entry_ids.tolist(), cohort.is_check.tolist(), strict=True)
    ]


def accepted_rows(cohort: CohortData, state: State, *destinations: str) -> Ints:
    """All, or those with these destinations, by name. A line that has since become a check is left out."""
    entries = state.with_verdict(Verdict.ACCEPT)
    if destinations:
        entries = [entry for entry in entries if state.of(entry).destination in destinations]
    return np.flatnonzero(np.isin(cohort.entry_ids, entries) & ~cohort.is_check)


def progress(cohort: CohortData, state: State) -> str:
    return f"{len(accepted_rows(cohort, state)):,} of {state.settings.target:,} accepted"


def tally(cohort: CohortData, state: State) -> dict[str, str]:
    """The headline figures."""
    counts = Counter(decisions(cohort, state))
    return {
        "Accepted": f"{counts[Verdict.ACCEPT]:,} of {state.settings.target:,}",
        "Held": f"{counts[Verdict.HOLD]:,}",
        "Rejected": f"{counts[Verdict.REJECT]:,}",
        "Not reviewed": f"{counts[NOT_REVIEWED]:,}",
    }
