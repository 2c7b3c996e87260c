"""From what was fetched to drafts for `run`. A study or a marker set replaces its earlier pull."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from recommender.errors import UserError
from storage.brapi.access import host_of
from storage.brapi.genotypes import read_genotypes
from storage.brapi.markers import MarkerData
from storage.brapi.plots import read_plots
from storage.brapi.studies import StudyData
from storage.database import Connection
from storage.formats import questions
from storage.formats.contents import Hints
from storage.formats.plots.records import PlotsTable, TrialFacts
from storage.formats.words import folded, some
from storage.queries import lines, markers, outside_ids, plots, pulls
from storage.queries.pulls import PulledPart
from workflows.core.workspace import Workspace
from workflows.importing.job import ImportJob, Options, Unchanged
from workflows.importing.pulling import changes
from workflows.importing.pulling.fetching import Fetched
from workflows.importing.reading import Draft

_REMEMBERED = ("cells", "repeats", "units", "roles", "leave_out", "keep", "decimal", "reused", "ploidy")


def draft_names(fetched: Fetched) -> list[str]:
    """What the imports are called, in the order of the drafts."""
    named = [(each.set.name, each.address) for each in fetched.panels]
    if data := fetched.plots:
        named.insert(
            0,
            (
                data.studies[0].name if len(data.studies) == 1 else f"{len(data.studies):,} studies",
                data.address,
            ),
        )
    # A port would pass for a year, and a slash for a folder.
    return [f"{name[:80]} from {host_of(address, port=False)}".replace("/", "-") for name, address in named]


def read_drafts(workspace: Workspace, fetched: Fetched, options: Sequence[Options]) -> list[Draft]:
    """`options` has an item for each of `draft_names`. The server is not asked again."""
    parts: list[StudyData | MarkerData] = [*filter(None, [fetched.plots]), *fetched.panels]
    for hints in (each.hints for each in options):
        unused = (
            replace(hints, ploidy=None)
            if not fetched.plots
            else Hints(ploidy=None if fetched.panels else hints.ploidy)
        )
        if typed := questions.options(unused):
            raise UserError(f"{typed} concerns nothing that was pulled. Leave it out.")
    with workspace.read() as connection:
        drafts = [
            _of_studies(connection, workspace.programme.id, data, name, own, fetched.passed_over)
            if isinstance(data, StudyData)
            else _of_markers(connection, workspace.programme.id, data, name, own)
            for data, name, own in zip(parts, draft_names(fetched), options, strict=True)
        ]
    if not drafts:
        raise UserError("Choose a study or a marker set to pull.")
    return drafts


def _of_studies(
    connection: Connection,
    programme_id: int,
    data: StudyData,
    name: str,
    options: Options,
    passed_over: list[str],
) -> Draft:
    earlier = _standing(connection, programme_id, "plots", data.address, [each.id for each in data.studies])
    listings = sorted(plots.read_trial_listings(connection, programme_id).items())
    before = {facts.outside_id or "": facts for _, facts in listings if facts.source == data.address}
    taken = {folded(facts.name): study for study, facts in before.items()}
    given, (options, recalled) = options, _with_earlier_answers(options, earlier)
    if recalled and given.hints != Hints():
        # Earlier answers are read leniently, which must not hide a mistake in those given now.
        read_plots(data, given.hints, taken)
    table, dropped = read_plots(data, options.hints, taken)
    if not table.lines:
        raise UserError(
            f"{host_of(data.address)} has no plots of lines in {some(each.name for each in data.studies)}."
        )
    checks = set(options.checks)
    table = replace(
        table,
        trials={
            own: _as_before(facts, before.get(facts.outside_id or ""), options)
            for own, facts in table.trials.items()
        },
        checks=[flag or line in checks for flag, line in zip(table.checks, table.lines, strict=True)],
        assumed=recalled + table.assumed,
    )
    digests = _digests(table)
    forced = bool(options.names or options.traits or options.directions)
    same = {own for own, each in earlier.items() if digests.get(own) == each.digest and not forced}
    if 0 < len(same) < len(digests):
        dropped.append(
            f"Unchanged since the last pull: {some(each.name for each in data.studies if each.id in same)}."
        )
        table = table.of_trials({own for own, facts in table.trials.items() if facts.outside_id not in same})
        digests = {own: digest for own, digest in digests.items() if own not in same}
    if emptied := [before[own].name for own in earlier if own not in digests and own not in same]:
        raise UserError(
            f"{host_of(data.address)} has no plots in {some(emptied)} any more, or hides them from you. "
            "Pull without that study, or remove the import that brought it."
        )
    options = replace(options, names={**_lines_by_id(connection, programme_id, data), **options.names})
    around = partial(_replacing, data.address, digests, dropped + passed_over, forced)
    return Draft(name, table, options, around=around)


def _of_markers(
    connection: Connection, programme_id: int, data: MarkerData, name: str, options: Options
) -> Draft:
    earlier = _standing(connection, programme_id, "markers", data.address, [data.set.id])
    forced = bool(options.names.keys() & set(data.lines))
    options, recalled = _with_earlier_answers(options, earlier)
    found = read_genotypes(data, options.hints)
    found.assumed[:0] = recalled
    for panel in markers.list_panels(connection, programme_id):
        if any(each.import_id == panel.import_id for each in earlier.values()):
            known = lines.line_ids(connection, programme_id, listed=True)
            said = {each.name: each.same_as for each in markers.read_samples(connection, panel.import_id)}
            settled = {
                own: line
                for own, line in said.items()
                if line is not None and (line in (own, "") or line in known)
            }
            options = replace(options, names={**settled, **options.names}, year=options.year or panel.year)
    digest = sha256(
        json.dumps([found.lines, found.markers, found.counted, found.other, repr(found.positions)]).encode()
    )
    digest.update(np.ascontiguousarray(found.calls).data)
    around = partial(_replacing, data.address, {data.set.id: digest.hexdigest()}, [], forced)
    return Draft(name, found, options, around=around)


@contextmanager
def _replacing(
    address: str, digests: dict[str, str], dropped: list[str], forced: bool, job: ImportJob
) -> Iterator[None]:
    """Around the storing of a draft. It looks again at what stands, since a colleague may have pulled too."""
    job.report.dropped += dropped
    earlier = _standing(job.connection, job.programme_id, job.report.kind, address, list(digests))
    if not forced and digests == {own: each.digest for own, each in earlier.items()}:
        raise Unchanged("Nothing has changed on the server since this was pulled.")
    job.pulled, job.replaces = True, bool(earlier)
    answers = {name: value for name in _REMEMBERED if (value := getattr(job.options.hints, name))}
    with changes.reported(job, list(earlier.values())):
        pulls.add_pull(
            job.connection, job.import_id, address, digests, answers | {"checks": job.options.checks}
        )
        yield


def _standing(
    connection: Connection, programme_id: int, kind: str, address: str, ids: Sequence[str]
) -> dict[str, PulledPart]:
    found = (
        each
        for each in pulls.read_pulls(connection, programme_id)
        if (each.kind, each.address) == (kind, address)
    )
    return {each.outside_id: each for each in found if each.outside_id in ids}


def _with_earlier_answers(options: Options, earlier: Mapping[str, PulledPart]) -> tuple[Options, list[str]]:
    """Also returns a sentence on them, if there were any."""
    stored: list[dict[str, Any]] = [] if options.afresh else [each.answers for each in earlier.values()]
    said = (Hints(**{name: each[name] for name in _REMEMBERED if name in each}) for each in stored)
    recalled = reduce(Hints.plus, said, Hints())
    checks = sorted({*options.checks, *(line for each in stored for line in each.get("checks", ()))})
    if not (typed := questions.options(recalled)):
        return replace(options, checks=checks), []
    hints = replace(recalled.plus(options.hints), lenient=True)
    return replace(options, hints=hints, checks=checks), [
        f"Read with the answers given for the last pull: {typed}"
    ]


def _as_before(facts: TrialFacts, before: TrialFacts | None, options: Options) -> TrialFacts:
    """With the name, year and stage that the breeder gave, now or at the last pull."""
    before = before if before and not options.afresh else facts
    if before.name_given and not facts.name_given:
        facts = replace(facts, name=before.name, name_given=True)
    if year := options.year or before.year:
        facts = facts.in_year(year)
    return replace(facts, stage=options.stage or facts.stage or before.stage)


def _lines_by_id(connection: Connection, programme_id: int, data: StudyData) -> dict[str, str]:
    """A line that the server has renamed, or given other parents, stays one line with its decisions."""
    said = outside_ids.read_outside_lines(connection, programme_id, data.address)
    line_of, known = {each.outside_id: each.line for each in said}, lines.line_ids(connection, programme_id)
    ids = defaultdict(set)
    for _, unit in data.units:
        ids[unit.line].add(unit.line_id)
    # Namesakes on the server are told apart as they are in a file.
    earlier = {name: line_of.get(own.pop()) for name, own in ids.items() if len(own) == 1}
    return {name: line for name, line in earlier.items() if line and (name == line or name not in known)}


def _digests(table: PlotsTable) -> dict[str, str]:
    """By the studies' ids. The order in which the server lists plots and values makes no difference."""
    said = {"line": table.lines, "check": table.checks, **table.origins, **table.labels, **table.numbers}
    hashes = pd.util.hash_pandas_object(pd.DataFrame(said), index=False).to_numpy()
    sums, units = (
        hashes.copy(),
        {each.name: each.unit for each in table.layout.columns} if table.layout else {},
    )
    for trait, each in table.observations.items():
        times = np.full(len(each.values), np.nan) if each.times is None else each.times
        values = {"plot": hashes[each.plots], "value": each.values, "time": times}
        rows = pd.DataFrame(values).assign(
            trait=f"{trait} {units.get(trait)}", stands=each.column(len(sums))[each.plots]
        )
        np.add.at(sums, each.plots, pd.util.hash_pandas_object(rows, index=False).to_numpy())
    of_trial = pd.Series(sums).groupby(table.labels["env"]).sum()
    return {
        facts.outside_id or "": sha256(f"{facts!r} {of_trial[name]}".encode()).hexdigest()
        for name, facts in table.trials.items()
    }
