"""Entry numbers are used again each year. A known name that comes with other parents is another line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from storage.formats.contents import Genotypes, Hints, LinesTable, Question, Reply
from storage.formats.plots.records import PlotsTable
from storage.formats.registry import Contents
from storage.formats.words import key, some
from storage.queries import cohorts, lines
from storage.queries.cohort_data import Origin
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_named, year_in
from workflows.catalogue.pedigree import origin_after, origins_in, parents_of
from workflows.catalogue.spelling import loose, without_season
from workflows.core.wording import counted
from workflows.importing.job import ImportJob
from workflows.importing.lines.tables import facts_in

_MOSTLY = 0.8
_FEWEST = 5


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
    listed = job.listed
    reused = {without_season(name) for name in listed if name.endswith(")")} & listed.keys()
    if not reused and (isinstance(contents, Genotypes) or _all_new_and_once(contents.lines, listed)):
        return contents
    mentions = _mentions(job, contents)
    serial = isinstance(contents, LinesTable) and not job.options.follows and _count_on(contents, listed)
    years: dict[str, set[int | None]] = defaultdict(set)
    for name, year, origin in mentions:
        if name not in job.options.names and (serial or name in reused or any(origin)):
            years[name].add(year)
    doubtful = {name for name, own in years.items() if name in listed or len(own) > 1}
    if not doubtful:
        return contents
    meant = _lines_meant(
        job, [each for each in dict.fromkeys(mentions) if each.name in doubtful], listed, serial
    )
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


def _all_new_and_once(names: Sequence[str], listed: Mapping[str, int]) -> bool:
    return len(set(names)) == len(names) and listed.keys().isdisjoint(names)


def _count_on(table: LinesTable, listed: Mapping[str, int]) -> bool:
    """Whether the names are entry numbers without a gap, as lines that were selected would not have."""
    header = next((column.name for column in table.layout.columns if column.role == "line"), "")
    numbers = {int(name) for name in table.lines if name.isdecimal() and len(name) < 6}
    unbroken = len(numbers) >= max(_FEWEST, _MOSTLY * len(table.lines)) and max(numbers) - min(numbers) < len(
        numbers
    )
    return unbroken and key(header).startswith("ent") and str(min(numbers)) in listed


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
    job: ImportJob, mentions: Sequence[_Mention], listed: Mapping[str, int], serial: bool
) -> dict[_Mention, str]:
    bearers, meant = _bearers(job, {each.name for each in mentions}, listed), {}
    for year in sorted({each.year for each in mentions}, key=lambda year: year or 9999):
        likely = {each: _likeliest(bearers[each.name], each) for each in mentions if each.year == year}
        # Within its own year, another cross is a correction.
        earlier = {
            each: bearer for each, bearer in likely.items() if bearer and (not year or year != bearer.year)
        }
        new = _new_lines(job, earlier, year, serial)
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


def _likeliest(bearers: Sequence[_Bearer], mention: _Mention) -> _Bearer | None:
    """The one of the same cross, or else the latest that there was by then."""

    def likeness(bearer: _Bearer) -> tuple[float, bool, int]:
        by_then = (bearer.year or 0) <= (mention.year or 9999)
        return _same_cross(bearer.origin, mention) or 0, by_then, (bearer.year or 0) * (1 if by_then else -1)

    return max(reversed(bearers), key=likeness, default=None)


def _same_cross(known: Origin, mention: _Mention) -> float | None:
    """The share of parents in common, if that can be told. Families are relabelled, so theirs tell only
    of a bare number.
    """
    ours, theirs = (
        {loose(parent) for parent in parents_of(each) if parent} for each in (known, mention.origin)
    )
    if ours and theirs:
        return len(ours & theirs) / min(len(ours), len(theirs))
    if known.family and mention.origin.family and mention.name.isdecimal():
        return loose(known.family) == loose(mention.origin.family)
    return None


def _new_lines(
    job: ImportJob, earlier: Mapping[_Mention, _Bearer], year: int | None, serial: bool
) -> list[_Mention]:
    """Those names of one year that do not mean the `earlier` lines."""
    shares = {each: _same_cross(bearer.origin, each) for each, bearer in earlier.items()}
    compared = {each: share for each, share in shares.items() if share is not None}
    others = [each for each, share in compared.items() if share < 1]
    likely = all(each.name.isdecimal() for each in others) or len(others) >= max(2, _MOSTLY * len(compared))
    # One parent may only be spelt in another way.
    unrelated = [each for each in others if not compared[each]]
    sure = (
        likely
        and bool(year)
        and (2 * len(unrelated) > len(others) or all(each.name.isdecimal() for each in others))
    )
    others, why = others if likely else unrelated, "from other parents"
    if serial and year and not compared:
        others, why, sure = [each for each in earlier if earlier[each].year], "from another year", False
    if job.options.hints.reused:
        return others if job.options.hints.reused == "new" else []
    if others and not sure:
        answers = [
            Reply("Other lines with the same names", Hints(reused="new")),
            Reply("The same lines" + ", with their parents corrected" * bool(compared), Hints(reused="same")),
        ]
        text = (
            f"The programme has {some(each.name for each in others)} {why}. "
            f"Which lines does this {job.source} mean?"
        )
        # A table of several years comes here once for each.
        if all(asked.text != text for asked in job.report.questions):
            job.report.questions.append(Question(text, answers if likely else answers[::-1]))
    return others if likely else []
