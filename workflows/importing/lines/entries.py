"""Putting lines in a cohort. An entry's text and check mark follow from its line's listings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection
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


def annotate(job: ImportJob, said: Iterable[Listing]) -> bool:
    """List lines outside any cohort, so that their texts reach all of their entries. True if one changed."""
    job.add_listings(said)
    described, _ = descriptions(lines.listings_of_import_lines(job.connection, job.import_id))
    changed = store_descriptions(job.connection, job.programme_id, described)
    if changed:
        job.report.changed.append(f"The text of {counted(changed, 'entry', 'entries')}.")
    return bool(changed)


def store_descriptions(
    connection: Connection, programme_id: int, described: Mapping[int, Description]
) -> int:
    """Returns how many differed from those stored."""
    changed = {
        entry: described[entry]
        for cohort in cohorts.list_cohorts(connection, programme_id)
        for entry, old in cohorts.read_descriptions(connection, cohort.id).items()
        if described.get(entry, old) != old
    }
    cohorts.set_descriptions(connection, changed)
    return len(changed)


def descriptions(listings: Iterable[Listing]) -> tuple[dict[int, Description], set[int]]:
    """Each entry's description, and the ids of the listings that named a check.

    Where a file does not say, a line that has been a check is one again, unless it is decided on. One that
    became a check later was a candidate first.
    """
    found: dict[int, Description] = {}
    years_of: dict[int, dict[int, int]] = defaultdict(dict)
    annotations: dict[int, list[Listing]] = defaultdict(list)
    checks = set()

    def add_texts(entry: int, year: int, annotation: Listing) -> None:
        if (annotation.year or 0) <= year:
            found[entry] = _described(found[entry], annotation)

    for listing in listings:
        years, year = years_of[listing.line_id], listing.year or 0
        if (entry := listing.entry_id) is None:
            if "texts" in listing.facts:
                annotations[listing.line_id].append(listing)
                for own in years.items():
                    add_texts(*own, listing)
            continue
        if entry not in found:
            usual = any(found[other].is_check and then <= year for other, then in years.items())
            found[entry], years[entry] = Description(usual and "decision" not in listing.facts, {}), year
            for annotation in annotations.get(listing.line_id, ()):
                add_texts(entry, year, annotation)
        found[entry] = _described(found[entry], listing)
        if found[entry].is_check:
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
    inherited = {e: after[e] for e, each in new.items() if after[e] != _described(UNDESCRIBED, each)}
    cohorts.set_descriptions(job.connection, updated | inherited)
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
