"""Entry numbers are used again each year. A known name that comes with other parents is another line."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from storage.formats.contents import Genotypes, Hints, LinesTable, Question, Reply
from storage.formats.plots.records import PlotsTable
from storage.formats.registry import Contents
from storage.formats.words import some
from storage.queries import cohorts, lines
from storage.queries.cohort_data import Origin
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_named, year_in
from workflows.catalogue.pedigree import origin_after, origins_in, parents_of
from workflows.catalogue.spelling import loose, without_season
from workflows.core.wording import counted
from workflows.importing.job import ImportJob
from workflows.importing.lines.tables import facts_in

_MOSTLY = 0.8


class _Bearer(NamedTuple):
    """One of the lines that have had a name."""

    line: str
    year: int | None
    """Its first."""
    origin: Origin


class _Mention(NamedTuple):
    name: str
    year: int | None
    origin: Origin


def with_distinct_names(job: ImportJob, contents: Contents) -> Contents:
    """The contents, with "101" as "101 (2025)" wherever it means a later line than the first of that name."""
    listed = lines.line_ids(job.connection, job.programme_id, listed=True)
    reused = {without_season(name) for name in listed if name.endswith(")")} & listed.keys()
    mentions = _mentions(job, contents)
    years: dict[str, set[int | None]] = defaultdict(set)
    for name, year, origin in mentions:
        if name not in job.options.names and (name in reused or origin != Origin()):
            years[name].add(year)
    doubtful = {name for name, own in years.items() if name in listed or len(own) > 1}
    if not doubtful:
        return contents
    meant = _lines_meant(job, [each for each in dict.fromkeys(mentions) if each.name in doubtful], listed)
    renamed = {each.name: line for each, line in meant.items() if line != each.name}
    if not renamed:
        return contents
    pairs = some((f"{name} is {line}" for name, line in renamed.items()), 3)
    job.report.assumed.append(
        f"{counted(len(renamed), 'name')} stood for other lines before, so here {pairs}."
    )
    if isinstance(contents, LinesTable | PlotsTable):
        return replace(contents, lines=[meant.get(each, each.name) for each in mentions])
    # A sample keeps the name that the lab gave it.
    job.options = replace(job.options, names={**renamed, **job.options.names})
    return contents


def _mentions(job: ImportJob, contents: Contents) -> list[_Mention]:
    known = cohorts.list_cohorts(job.connection, job.programme_id)

    def year_of(name: str | None) -> int | None:
        cohort = cohort_named(known, name) if name else None
        return cohort.year if cohort and cohort.year >= FIRST_YEAR else year_in(name or "")

    usual = (
        job.options.year
        or year_of(job.options.follows or job.options.hints.cohort)
        or year_in(job.report.file)
    )
    if isinstance(contents, Genotypes) or job.options.follows:
        return [_Mention(name, usual, Origin()) for name in contents.lines]
    if isinstance(contents, LinesTable):
        years = {name: job.options.year or year_of(name) or usual for name in set(contents.cohorts)}
        origins = (origin_after(Origin(), facts_in(contents, row)) for row in range(len(contents.lines)))
        return list(map(_Mention, contents.lines, map(years.get, contents.cohorts), origins))
    if isinstance(contents, PlotsTable) and contents.names_lines:
        years = {env: trial.likely_year or usual for env, trial in contents.trials.items()}
        said = list(zip(*contents.origins.values(), strict=True)) or [()] * len(contents.lines)
        origin_of = {
            cells: origin_after(
                Origin(), {role: c for role, c in zip(contents.origins, cells, strict=True) if c}
            )
            for cells in set(said)
        }
        return list(
            map(
                _Mention, contents.lines, map(years.get, contents.labels["env"]), (origin_of[c] for c in said)
            )
        )
    return []


def _lines_meant(
    job: ImportJob, mentions: Sequence[_Mention], listed: Mapping[str, int]
) -> dict[_Mention, str]:
    bearers, meant = _bearers(job, {each.name for each in mentions}, listed), {}
    for year in sorted({each.year for each in mentions}, key=lambda year: year or 9999):
        likely = {each: _likeliest(bearers[each.name], each) for each in mentions if each.year == year}
        verdicts = {each: _same_cross(bearer.origin, each) for each, bearer in likely.items() if bearer}
        # Within its own year, another cross is a correction.
        others = [
            each
            for each, same in verdicts.items()
            if same is False and (not year or year != _year(likely[each]))
        ]
        new = set(others if others and _are_new(job, others, verdicts, year) else ())
        for mention, bearer in likely.items():
            if bearer is None or mention in new:
                season = year or job.options.hints.cohort or job.report.file.partition(".")[0]
                bearer = _Bearer(
                    f"{mention.name} ({season})" if bearer else mention.name, year, mention.origin
                )
                bearers[mention.name].append(bearer)
            meant[mention] = bearer.line
    return meant


def _bearers(job: ImportJob, names: set[str], listed: Mapping[str, int]) -> dict[str, list[_Bearer]]:
    ours = {
        line_id: line
        for line, line_id in listed.items()
        if line in names or (without_season(line) in names and without_season(line) in listed)
    }
    said = lines.listings_of_lines(job.connection, list(ours))
    origins, first_years = origins_in(said), dict[int, int]()
    for listing in said:
        if listing.year and listing.year >= FIRST_YEAR:
            first_years[listing.line_id] = min(listing.year, first_years.get(listing.line_id, listing.year))
    found = defaultdict(list)
    for line_id, line in sorted(ours.items()):
        bearer = _Bearer(line, first_years.get(line_id), origins.get(line_id, Origin()))
        found[line if line in names else without_season(line)].append(bearer)
    return found


def _year(bearer: _Bearer | None) -> int | None:
    return bearer.year if bearer else None


def _likeliest(bearers: Sequence[_Bearer], mention: _Mention) -> _Bearer | None:
    """The one of the same cross, or else the latest that there was by then."""

    def likeness(bearer: _Bearer) -> tuple[bool, bool, int]:
        by_then = (bearer.year or 0) <= (mention.year or 9999)
        return bool(_same_cross(bearer.origin, mention)), by_then, (bearer.year or 0) * (1 if by_then else -1)

    return max(reversed(bearers), key=likeness, default=None)


def _same_cross(known: Origin, mention: _Mention) -> bool | None:
    """None where that cannot be told. Families are relabelled, so theirs tell only of a bare number."""
    ours, theirs = (
        {loose(parent) for parent in parents_of(each) if parent} for each in (known, mention.origin)
    )
    if ours and theirs:
        return not ours.isdisjoint(theirs)
    if known.family and mention.origin.family and re.fullmatch(r"\d+", mention.name):
        return loose(known.family) == loose(mention.origin.family)
    return None


def _are_new(
    job: ImportJob, others: Sequence[_Mention], verdicts: Mapping[_Mention, bool | None], year: int | None
) -> bool:
    if job.options.hints.reused:
        return job.options.hints.reused == "new"
    compared = sum(same is not None for same in verdicts.values())
    numbered = all(each.name.isdigit() for each in others)
    likely = numbered or (len(others) > 1 and len(others) >= _MOSTLY * compared)
    if not (likely and year):
        answers = [
            Reply("Other lines with the same names", Hints(reused="new")),
            Reply("The same lines, with their parents corrected", Hints(reused="same")),
        ]
        names = some(each.name for each in others)
        text = f"The programme has {names} from other parents. Which lines does this file mean?"
        job.report.questions.append(Question(text, answers if likely else answers[::-1]))
    return likely
