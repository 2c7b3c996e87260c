"""Putting lines in a cohort. An entry's text and check mark follow from its line's listings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import cohorts, lines
from storage.queries.cohorts import CohortInfo, CohortListing, Description
from storage.queries.lines import Facts, Listing
from workflows.core.wording import counted
from workflows.importing.job import ImportJob

UNDESCRIBED = Description(False, {})


@dataclass(frozen=True)
class Entered:
    listings: list[Listing]
    """As stored, in the order given."""
    candidates: list[Listing]
    """Those that are no checks."""
    changed: bool


def enter(job: ImportJob, by_cohort: Mapping[CohortInfo, Sequence[Listing]]) -> dict[CohortInfo, Entered]:
    """List lines in cohorts: make the entries that are new, and bring the others up to date."""
    before, stored = {}, {}
    for cohort, said in sorted(by_cohort.items(), key=lambda item: item[0].year):
        before[cohort] = cohorts.read_descriptions(job.connection, cohort.id)
        entry_of = cohorts.entry_ids(job.connection, cohort.id)
        new = {each.line_id: _described(UNDESCRIBED, each) for each in said if each.line_id not in entry_of}
        cohorts.add_entries(job.connection, cohort.id, new)
        entry_of = cohorts.entry_ids(job.connection, cohort.id)
        stored[cohort] = job.add_listings(each._replace(entry_id=entry_of[each.line_id]) for each in said)
    after, checks = descriptions(lines.listings_of_import_lines(job.connection, job.import_id))
    return {
        cohort: _conclude(job, cohort, stored[cohort], before[cohort], after, checks) for cohort in by_cohort
    }


def enter_known(job: ImportJob, cohort: CohortInfo, said: Mapping[int, Facts]) -> Entered:
    """`enter`, for lines that the programme has, by their ids."""
    names = {line: name for name, line in lines.line_ids(job.connection, job.programme_id).items()}
    if said.keys() - names.keys():
        raise UserError("Some of these lines have been removed. Choose them again.")
    # Should the cohort's own files be removed, this import still says what it is.
    listing = CohortListing(cohort.id, job.import_id, cohort.name, cohort.year, False, None, False)
    cohorts.add_cohort_listing(job.connection, listing)
    return enter(job, {cohort: [Listing(names[line], line, facts) for line, facts in said.items()]})[cohort]


def descriptions(listings: Iterable[Listing]) -> tuple[dict[int, Description], set[int]]:
    """Each entry's description, and the ids of the listings that named a check.

    Where a file does not say, a line that has been a check is one again, unless it is decided on. One that
    became a check later was a candidate first.
    """
    found: dict[int, Description] = {}
    years_as_check: dict[int, dict[int, int]] = {}
    checks = set()
    for listing in listings:
        if (entry := listing.entry_id) is None:
            continue
        years, year = years_as_check.setdefault(listing.line_id, {}), listing.year or 0
        usual = "decision" not in listing.facts and any(each <= year for each in years.values())
        found[entry] = _described(found.get(entry) or Description(usual, {}), listing)
        years.pop(entry, None)
        if found[entry].is_check:
            years[entry] = year
            checks.add(listing.id)
    return found, checks


def _described(before: Description, listing: Listing) -> Description:
    facts = listing.facts
    return Description(facts.get("check", before.is_check), before.attributes | facts.get("texts", {}))


def _conclude(
    job: ImportJob,
    cohort: CohortInfo,
    listings: list[Listing],
    before: Mapping[int, Description],
    after: Mapping[int, Description],
    checks: set[int],
) -> Entered:
    report = job.report
    new = {each.entry_id: each for each in listings if each.entry_id and each.entry_id not in before}
    updated = {entry: after[entry] for entry, old in before.items() if after.get(entry, old) != old}
    assumed = {
        entry: each.name for entry, each in new.items() if each.id in checks and "check" not in each.facts
    }
    cohorts.set_descriptions(job.connection, updated | {entry: after[entry] for entry in assumed})
    if before and new:
        report.changed.append(f"{counted(len(new), 'line')} added to {cohort.name}.")
    if updated:
        report.changed.append(f"The text or check mark of {counted(len(updated), 'line')} in {cohort.name}.")
    if assumed:
        report.assumed.append(f"Checks in {cohort.name}, as before: {some(assumed.values())}.")
    if decided := sum("decision" in each.facts for each in listings if each.id in checks):
        report.dropped.append(f"The decisions on {counted(decided, 'check')} in {cohort.name}.")
    report.cohorts += [cohort.name] * (cohort.name not in report.cohorts)
    return Entered(listings, [each for each in listings if each.id not in checks], bool(new or updated))
