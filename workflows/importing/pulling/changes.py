"""Saying what a pull changes of what earlier pulls brought."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from storage.formats.plots.headers import short_name
from storage.formats.words import some
from storage.queries import lines, markers
from storage.queries.cohort_data import Origin
from storage.queries.markers import PanelInfo
from storage.queries.pulls import PulledPart
from workflows.catalogue.pedigree import origins_in, parents_of
from workflows.catalogue.trials import TrialData, read_trial_data
from workflows.core.wording import counted
from workflows.importing.job import ImportJob

_SHOWN = 5


@contextmanager
def reported(job: ImportJob, replaced: Sequence[PulledPart]) -> Iterator[None]:
    """Around the storing of a pull."""
    connection, programme_id = job.connection, job.programme_id
    if not replaced:
        yield
        return
    if job.report.kind == "plots":
        before = read_trial_data(connection, programme_id)
        origins = origins_in(lines.read_listings(connection, programme_id))
        yield
        names = {own: name for name, own in lines.line_ids(connection, programme_id).items()}
        job.report.changed += _of_plots(before, read_trial_data(connection, programme_id), names)
        job.report.changed += _of_origins(
            origins, origins_in(lines.read_listings(connection, programme_id)), names
        )
    else:
        old = {each.import_id: each for each in markers.list_panels(connection, programme_id)}
        yield
        job.report.changed += _of_markers(
            job, old[replaced[0].import_id], markers.list_panels(connection, programme_id)[-1]
        )
    job.report.changed.append(
        "This replaces the earlier pull. Decisions stay, and so do predicted values until you predict again."
    )


def _of_plots(before: TrialData, after: TrialData, names: dict[int, str]) -> Iterator[str]:
    layout = after.layout.combine_first(before.layout)

    def plot(plot_id: int) -> str:
        line, env = layout["line_id"][plot_id], layout["env"][plot_id]
        return f"{names.get(int(line), 'a line')} in {env}"

    both = before.layout.index.intersection(after.layout.index)
    old, new = (each.layout.loc[both] for each in (before, after))
    placing = ["rep", "block", "row", "col"]
    moved = ((old[placing] != new[placing]) & (old[placing].notna() | new[placing].notna())).any(axis=1)
    for what, ids in (
        ("added", after.layout.index.difference(both)),
        ("gone from the server", before.layout.index.difference(both)),
        ("now of another line", both[old["line_id"] != new["line_id"]]),
        ("now a check, or no longer one", both[old["is_check"] != new["is_check"]]),
        ("now in another place", both[moved]),
    ):
        if len(ids):
            yield _listed("plot", what, [plot(own) for own in ids[:_SHOWN]], len(ids))
    for trait in dict.fromkeys([*after.measured, *before.measured]):
        was, now = (each.measured.reindex(both, columns=[trait])[trait] for each in (before, after))
        differing = (now - was).abs().sort_values(ascending=False).loc[lambda gaps: gaps > 0].index
        gone = both[was.notna() & now.isna()]
        if len(differing):
            shown = [f"{plot(own)} from {was[own]:g} to {now[own]:g}" for own in differing[:_SHOWN]]
            yield f"{short_name(trait)}: {_listed('value', 'changed', shown, len(differing))}"
        if len(gone):
            shown = [f"{plot(own)} ({was[own]:g})" for own in gone[:_SHOWN]]
            yield f"{short_name(trait)}: {_listed('value', 'gone from the server', shown, len(gone))}"
        if added := int((was.isna() & now.notna()).sum()):
            yield f"{short_name(trait)}: {counted(added, 'value')} added to plots that were here."


def _of_origins(before: dict[int, Origin], after: dict[int, Origin], names: dict[int, str]) -> Iterator[str]:
    def said(origin: Origin) -> str:
        cross = " × ".join(each or "unknown" for each in parents_of(origin))
        return cross if origin.family in (None, cross) else f"{cross} ({origin.family})"

    shown = [
        f"{names[own]} from {said(old)} to {said(new)}"
        for own, old in before.items()
        if (new := after.get(own, Origin())) != old
    ]
    if shown:
        yield _listed("line", "with other parents or another family", shown[:_SHOWN], len(shown))


def _listed(noun: str, what: str, shown: list[str], of: int) -> str:
    more = f" and {of - len(shown):,} more" if of > len(shown) else ""
    return f"{counted(of, noun)} {what}: {'; '.join(shown)}{more}."


def _of_markers(job: ImportJob, old: PanelInfo, new: PanelInfo) -> Iterator[str]:
    samples = [
        {each.name: each.position for each in markers.read_samples(job.connection, own.import_id)}
        for own in (old, new)
    ]
    read = [markers.read_markers(job.connection, own.import_id) for own in (old, new)]
    columns = [{name: at for at, name in enumerate(each.names)} for each in read]
    for noun, (was, now) in (("sample", samples), ("marker", columns)):
        for what, names in (
            ("added", now.keys() - was.keys()),
            ("gone from the server", was.keys() - now.keys()),
        ):
            if names:
                yield f"{counted(len(names), noun)} {what}: {some(sorted(names))}."
    same_samples = [name for name in samples[1] if name in samples[0]]
    # Calls can be compared only where both pulls count the same allele.
    same_markers = [
        name
        for name, at in columns[1].items()
        if name in columns[0] and read[0].counted[columns[0][name]] == read[1].counted[at]
    ]
    first, second = (
        markers.read_calls(job.connection, panel, np.array([rows[name] for name in same_samples], int))[
            :, [at[name] for name in same_markers]
        ]
        for panel, rows, at in zip((old, new), samples, columns, strict=True)
    )
    if differing := int(np.count_nonzero(first != second)):
        yield f"{counted(differing, 'call')} changed."
