"""Storing a marker file."""

import json
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from recommender.errors import UserError
from recommender.genomics.duplicates import SAME_LINE, disagreement
from storage.formats.contents import Genotypes
from storage.formats.words import some
from storage.queries import lines, markers
from workflows.catalogue.marker_years import date_files
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.markers import maps, panel_checks
from workflows.importing.markers.samples import LineNames


def store(job: ImportJob, genotypes: Genotypes) -> None:
    report, names = job.report, genotypes.lines
    report.read.append(
        f"{counted(len(names), 'sample')} by {counted(len(genotypes.markers), 'marker')} "
        f"({genotypes.format}, ploidy {genotypes.ploidy}), {genotypes.missing_share:.1%} of calls missing."
    )
    known = LineNames.read(job.connection, job.programme_id, job.listed)
    told = known.checked({name: job.options.names[name] for name in names if name in job.options.names})
    labels = json.dumps([names, genotypes.markers, genotypes.counted, genotypes.other])
    try:
        job.unless_repeated(labels, np.ascontiguousarray(genotypes.calls).data)
    except Unchanged:
        _refuse_new_corrections(job, genotypes, told)
        raise
    line_of = known.lines_of(report.file, {name: told.get(name) for name in names})
    new = (line for line in line_of.values() if line not in job.listed)
    ids = job.listed | lines.ensure_lines(job.connection, job.programme_id, new)
    line_ids = [ids[line_of[name]] for name in names]
    markers.add_panel(job.connection, job.import_id, genotypes, line_ids, job.options.year)
    markers.settle_samples(job.connection, job.import_id, told)
    if genotypes.positions:
        maps.add_positions(job, genotypes.markers, genotypes.positions)

    _report_names(job, line_of, known)
    _report_repeats(job, genotypes, [line_of[name] for name in names])
    panel_checks.report(job)


def refuse_shared_matches(files: Mapping[str, Genotypes], matches: Mapping[str, str]) -> None:
    """`matches` were given for all of these files at once."""
    for name, line in matches.items():
        holders = [file for file, genotypes in files.items() if name in genotypes.lines]
        if len(holders) > 1 and line != name:
            raise UserError(
                f"{some(holders)} each have a sample named {name}. Say which is {line}, as in "
                f'--same "{holders[0]}:{name}={line}".'
            )


def _refuse_new_corrections(job: ImportJob, genotypes: Genotypes, told: dict[str, str]) -> None:
    """A file that is stored already would not take them."""
    for panel, year in date_files(job.connection, job.programme_id).items():
        stored = markers.read_samples(job.connection, panel.import_id)
        if ([each.name for each in stored], panel.marker_count) != (genotypes.lines, len(genotypes.markers)):
            continue
        if job.options.year not in (None, year):
            raise UserError(
                f"{job.report.file} is stored already. Correct its year under Markers, or with "
                f"`breeders-eye markers --year {panel.import_id}={job.options.year}`."
            )
        if new := [s.name for s in stored if told.get(s.name, s.line) not in (s.line, s.same_as)]:
            raise UserError(
                f"{job.report.file} is stored already. Match {some(new)} under Names, or with "
                f"`breeders-eye names --file {panel.import_id} --same SAMPLE=LINE`."
            )


def _report_names(job: ImportJob, line_of: dict[str, str], known: LineNames) -> None:
    found = {name: line for name, line in line_of.items() if line in known.listed}
    job.report.matched.append(
        f"{len(found):,} of {counted(len(line_of), 'sample name')} are lines in your tables."
    )
    job.note_spellings(found)
    if left := [name for name in line_of if name not in found]:
        genotyped = markers.genotyped_lines(job.connection, job.programme_id)
        job.report.unmatched, job.report.unclaimed = left, sorted(set(known.listed) - set(genotyped.values()))
        say = job.report.matched if len(found) >= len(left) or not known.listed else job.report.warnings
        say.append(
            f"No line is named {some(left)}. These samples are kept, and will join their lines "
            "when those are imported or matched by hand."
        )


def _report_repeats(job: ImportJob, genotypes: Genotypes, owners: list[str]) -> None:
    positions = defaultdict(list)
    for position, line in enumerate(owners):
        positions[line].append(position)
    repeated = {line: genotypes.calls[rows] for line, rows in positions.items() if len(rows) > 1}
    if repeated:
        job.report.assumed.append(
            f"The repeated samples of {some(repeated)} are merged; calls that contradict count as missing."
        )
    if mixed := [
        line for line, calls in repeated.items() if disagreement(calls[:1], calls[1:]).max() > SAME_LINE
    ]:
        job.report.warnings.append(f"The repeated samples of {some(mixed)} differ too much to be one line.")
