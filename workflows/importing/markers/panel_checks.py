"""What an import says of a marker file: its year, its quality, and how it fits the other files."""

from collections.abc import Mapping

import numpy as np

from recommender.genomics.alignment import Alignment
from storage.formats.words import some
from storage.queries import cohorts, markers
from storage.queries.markers import PanelInfo
from workflows.catalogue.marker_years import date_files
from workflows.catalogue.markers import screen_stored
from workflows.core.wording import counted
from workflows.importing.job import ImportJob

_USUAL_OTHERS = 8
"""A new file is set beside so many others, unless more of them are needed to have all of its lines."""


def report(job: ImportJob) -> None:
    held = markers.lines_on_panels(job.connection, job.programme_id)
    panel = next(each for each in held if each.import_id == job.import_id)
    years = date_files(job.connection, job.programme_id, held)
    _report_year(job, panel, years[panel])
    others = _to_compare([each for each in years if each != panel], held, held[panel])
    # The new file goes last, so that what is said of it is against the others.
    files = (*others, panel)
    if len(files) < len(years):
        job.report.assumed.append(
            f"It was checked against {len(others)} of the {len(years) - 1:,} other marker files: the first "
            "with each of its lines, and the latest."
        )
    screened = screen_stored(
        job.connection, job.programme_id, set().union(*map(held.__getitem__, files)), files
    )
    stored = markers.read_samples(job.connection, job.import_id)
    if failed := [sample.name for sample in stored if screened.filters.fails(sample.call_rate)]:
        job.report.dropped.append(f"{counted(len(failed), 'sample')} with hardly any calls: {some(failed)}.")
    if screened.panels[1:] and screened.panels[-1] == panel:
        fit, names = screened.alignments[-1], {sample.line_id: sample.line for sample in stored}
        _report_alignment(job, fit)
        again = np.intersect1d(screened.panel_lines[-1], np.concatenate(screened.panel_lines[:-1]))
        _report_disagreements(
            job, fit, len(again), [names.get(line, "") for line in screened.line_ids.tolist()]
        )
    kept, verdicts = screened.screening.kept, screened.verdicts
    whose = "the programme's" if len(files) == len(years) else "these files'"
    if reasons := [f"{why} ({(verdicts == why).sum():,})" for why in np.unique(verdicts[~kept])]:
        job.report.dropped.append(
            f"{(~kept).sum():,} of {whose} {counted(len(kept), 'marker')} fail the filters: "
            f"{', '.join(reasons)}. They stay stored, since each ranking filters on its own lines."
        )
    job.report.warnings += filter(None, [screened.warning])


def _to_compare(
    earliest_first: list[PanelInfo], held: Mapping[PanelInfo, set[int]], own: set[int]
) -> list[PanelInfo]:
    chosen, left = set(), set(own)
    for panel in earliest_first:
        if not left.isdisjoint(held[panel]):
            chosen.add(panel)
            left -= held[panel]
    for panel in reversed(earliest_first):
        if len(chosen) < _USUAL_OTHERS:
            chosen.add(panel)
    return [panel for panel in earliest_first if panel in chosen]


def _report_year(job: ImportJob, panel: PanelInfo, year: int | None) -> None:
    if year is None:
        job.report.assumed.append(
            f"The {job.source}'s year will follow from its lines, once a cohort or trial has them."
        )
        return
    with_its_lines = markers.cohorts_on_panel(job.connection, panel.import_id)
    earlier = [
        cohort.name
        for cohort in cohorts.list_cohorts(job.connection, job.programme_id)
        if cohort.year < year and cohort.id in with_its_lines
    ]
    what = "marker set" if job.pulled else "file"
    said = f"The {what} dates from {year}, {'as given' if panel.year else 'going by its lines'}."
    if earlier:
        said += f" It is not used for {some(earlier)}, where it would give away which lines were kept."
        said += "" if panel.year else " If it was at hand then, give its year (--year)."
    (job.report.read if panel.year else job.report.assumed).append(said)


def _report_alignment(job: ImportJob, fit: Alignment) -> None:
    report = job.report
    report.matched.append(
        f"{counted(fit.shared, 'marker')} shared with earlier {'imports' if job.pulled else 'files'}."
    )
    for say, count, what in (
        (report.matched, fit.swapped, "with the alleles named the other way, now aligned."),
        (report.assumed, fit.inferred, "counting the other allele, going by the calls, now aligned."),
        (
            report.warnings,
            fit.overruled,
            "mirrored against earlier files, whatever the alleles' names say. The calls show it, and they "
            "are now aligned. Ask the lab which allele is counted.",
        ),
        (
            report.dropped,
            fit.undecided,
            "of alleles A/T or C/G: the files are on different strands, and the calls cannot tell which "
            "allele is which. A few lines in both files would settle it.",
        ),
        (
            report.assumed,
            fit.other_alleles,
            "with an earlier marker's name but other alleles, kept apart from it.",
        ),
    ):
        if count:
            say.append(f"{counted(count, 'marker')} {what}")


def _report_disagreements(job: ImportJob, fit: Alignment, again: int, names: list[str]) -> None:
    if not again:
        return
    job.report.matched.append(
        f"{counted(again, 'line')} had markers already. The calls of the earliest year's file stand, or "
        "within a year those imported first, and other files fill their gaps."
    )
    worst = sorted(fit.disagreements, key=lambda each: -each.differing / each.compared)
    said = {each: f"{names[each.row]} ({each.differing:,} of {each.compared:,} calls)" for each in worst}
    if strangers := [said[each] for each in worst if each.is_other_line]:
        job.report.warnings.append(
            f"The samples of {some(strangers)} disagree too much with those in other files to be the same "
            "line, so only the earliest are used. Match or part the wrong sample under Names "
            "(`breeders-eye names --file`), or remove the wrong file."
        )
    if slips := [said[each] for each in worst if not each.is_other_line]:
        job.report.warnings.append(f"Some calls disagree with those in other files: {some(slips)}.")
