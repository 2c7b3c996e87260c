"""Storing a marker file."""

import json
from collections import defaultdict

import numpy as np

from recommender.genomics.duplicates import SAME_LINE, disagreement
from storage.formats.contents import Genotypes
from storage.formats.words import some
from storage.queries import lines, markers
from workflows.catalogue.markers import screen_stored
from workflows.core.wording import counted
from workflows.importing import samples
from workflows.importing.job import ImportJob
from workflows.importing.naming import settle_in


def store(job: ImportJob, genotypes: Genotypes) -> None:
    report, names = job.report, genotypes.lines
    report.read.append(
        f"{counted(len(names), 'sample')} by {counted(len(genotypes.markers), 'marker')} "
        f"({genotypes.format}, ploidy {genotypes.ploidy}), {genotypes.missing_share:.1%} of calls missing."
    )
    labels = json.dumps([names, genotypes.markers, genotypes.counted, genotypes.other])
    job.unless_repeated(labels, np.ascontiguousarray(genotypes.calls).data)
    distinct = dict.fromkeys(names)
    settle_in(
        job.connection, job.programme_id, {n: line for n, line in job.options.names.items() if n in distinct}
    )
    found = samples.owners(job.connection, job.programme_id, distinct)
    spelt = [found.get(name, name) for name in names]
    ids = lines.ensure_lines(job.connection, job.programme_id, spelt)
    line_ids = [ids[line] for line in spelt]
    earlier = markers.genotyped_lines(job.connection, job.programme_id).keys() & line_ids
    markers.add_panel(job.connection, job.import_id, genotypes, line_ids)

    _report_names(job, list(distinct), found)
    _report_repeats(job, genotypes, spelt)
    if earlier:
        report.changed.append(
            f"{counted(len(earlier), 'line')} had markers already. "
            "Where both files have a call, this one's stands."
        )
    _report_quality(job, set(markers.genotyped_lines(job.connection, job.programme_id)))


def _report_names(job: ImportJob, names: list[str], found: dict[str, str]) -> None:
    job.report.matched.append(
        f"{len(found):,} of {counted(len(names), 'sample name')} are lines in your tables."
    )
    job.note_spellings(found)
    if left := [name for name in names if name not in found]:
        listed = lines.line_ids(job.connection, job.programme_id, listed=True)
        genotyped = markers.genotyped_lines(job.connection, job.programme_id)
        job.report.unmatched, job.report.unclaimed = left, sorted(listed.keys() - genotyped.values())
        say = job.report.matched if len(found) >= len(left) or not listed else job.report.warnings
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


def _report_quality(job: ImportJob, line_ids: set[int]) -> None:
    report = job.report
    screened = screen_stored(job.connection, job.programme_id, line_ids)
    filters, verdicts = screened.filters, screened.verdicts
    failed = [
        s.name for s in markers.read_samples(job.connection, job.import_id) if filters.fails(s.call_rate)
    ]
    if failed:
        report.dropped.append(f"{counted(len(failed), 'sample')} with hardly any calls: {some(failed)}.")
    if len(screened.panels) > 1 and screened.panels[-1].import_id == job.import_id:
        shared, swapped, inferred = screened.alignments[-1]
        report.matched.append(f"{counted(shared, 'marker')} shared with earlier files.")
        if swapped:
            report.matched.append(
                f"{counted(swapped, 'marker')} with the alleles named the other way, now aligned."
            )
        if inferred:
            report.assumed.append(
                f"{counted(inferred, 'marker')} counting the other allele, going by the calls, now aligned."
            )
    kept = screened.screening.kept
    if reasons := [f"{why} ({(verdicts == why).sum():,})" for why in np.unique(verdicts[~kept])]:
        report.dropped.append(
            f"{(~kept).sum():,} of the programme's {counted(len(kept), 'marker')} fail the filters: "
            f"{', '.join(reasons)}. They stay stored, since each ranking filters on its own lines."
        )
    report.warnings += filter(None, [screened.warning])
