"""From fetched studies to the records of a table of plots. Values are read by the same rules as a file's."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.errors import UserError
from storage.brapi.access import host_of
from storage.brapi.germplasm import Accession
from storage.brapi.studies import ObservationUnit, ServerStudy, ServerValue, StudyData, Variable
from storage.formats import words
from storage.formats.contents import Column, Hints, Layout, Question, Reply
from storage.formats.header import Header
from storage.formats.plots import labels, measures
from storage.formats.plots.columns import PlotColumns, whole
from storage.formats.plots.headers import short_name
from storage.formats.plots.records import Observations, OutsideIds, PlotsTable, TrialFacts, dated
from storage.formats.plots.rows import BORDER, FILLER
from storage.formats.plots.trials import as_told
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, apply_meanings
from storage.formats.times import read_times

FORMAT = "BrAPI"
_STAGES = {
    "seedling": "Seedling",
    "clonal evaluation": "CET",
    "preliminary yield": "PYT",
    "advanced yield": "AYT",
    "uniform yield": "UYT",
}
"""By how a study's type begins. Most other types say what was done, and not at which stage."""


@dataclass(frozen=True)
class _ServerCells(SheetTable):
    """A server's values, which lie in plots and not in rows."""

    plots: Sequence[str] = ()

    def row(self, row: int) -> str:
        return f"plot {self.plots[row]}"

    def ask(self, text: str, answers: Sequence[Reply], column: str = "", rows: Sequence[int] = ()) -> None:
        if all(asked.answers != answers for asked in self.questions):
            self.questions.append(Question(re.sub("^Column", "Variable", text), answers))


def read_plots(data: StudyData, hints: Hints, taken: Mapping[str, str]) -> tuple[PlotsTable, list[str]]:
    """The table, and sentences on what was left out. `taken` has the study that bears each trial's name."""
    sheet = Sheet(host_of(data.address), lambda: iter(()), ",")
    cells = _ServerCells(sheet, Header([], 0, []), {}, [], [], hints, [], [])
    dropped: list[str] = []
    kept = _plots_of_lines(data, cells, dropped)
    units = [unit for _, unit in kept]
    sown = {study for study, _ in kept}
    if empty := [study.name for study in data.studies if study.id not in sown]:
        dropped.append(f"Left out for having no plots: {words.some(empty, 12)}.")
    trials = _trials(data.address, [study for study in data.studies if study.id in sown], taken)
    observations, columns, trait_ids = _observations(data, units, cells, dropped)
    lines = [data.lines.get(unit.line_id) or Accession("") for unit in units]
    checks = set(filter(words.names_a_check, {unit.entry_type for unit in units}))
    table = PlotsTable(
        FORMAT,
        lines=[unit.line for unit in units],
        names_lines=True,
        trials=as_told({facts.name: facts for facts in trials.values()}, hints.envs, sheet.label),
        origins={
            "family": [each.family for each in lines],
            "female_parent": [each.female for each in lines],
            "male_parent": [each.male for each in lines],
        },
        checks=[unit.entry_type in checks for unit in units],
        labels={
            "env": [trials[study].name for study, _ in kept],
            "name": [unit.name for unit in units],
            "outside_id": [unit.id for unit in units],
        }
        | {role: whole([getattr(unit, role) for unit in units]) for role in ("rep", "block", "plot")},
        numbers={
            role: labels.read_positions([getattr(unit, role) for unit in units]) for role in ("row", "col")
        },
        observations=observations,
        assumed=cells.assumed,
        layout=Layout(None, (), columns, (), "plots"),
        questions=cells.questions,
        outside_ids=OutsideIds(
            data.address, {unit.line: unit.line_id for unit in units if unit.line_id}, trait_ids
        ),
    )
    return table, dropped


def _trials(address: str, studies: list[ServerStudy], taken: Mapping[str, str]) -> dict[str, TrialFacts]:
    """By the studies' ids. Two studies never share a name, since that would make them one trial."""
    bearers, trials = dict(taken), {}
    sharing = Counter((words.folded(study.name), study.year) for study in studies)
    for study in studies:
        names = [study.name, f"{study.name}_{study.location}", f"{study.name} (study {study.id})"]
        offered = [dated(name, str(study.year or "")) for name in names if not name.endswith("_")]
        own = [name for name in offered if bearers.get(words.folded(name)) == study.id]
        free = [
            name
            for name in offered[sharing[words.folded(study.name), study.year] > 1 :]
            if words.folded(name) not in bearers
        ]
        name = (own or free or offered[-1:])[0]
        bearers[words.folded(name)] = study.id
        stage = next((short for kind, short in _STAGES.items() if study.kind.lower().startswith(kind)), None)
        trials[study.id] = TrialFacts(
            name,
            env=study.name if name == offered[0] else name,
            location=study.location or None,
            year=study.year,
            stage=stage,
            design=study.design or None,
            source=address,
            outside_id=study.id,
        )
    return trials


def _plots_of_lines(
    data: StudyData, cells: SheetTable, dropped: list[str]
) -> list[tuple[str, ObservationUnit]]:
    """Without the plants and subplots that come in the same list, and without fillers."""
    levels: dict[str, Counter[str]] = defaultdict(Counter)
    for study, unit in data.units:
        levels[study][unit.level or "plot"] += 1
    level_of = {study: "plot" if "plot" in own else own.most_common(1)[0][0] for study, own in levels.items()}
    if unusual := [
        f"{each.name} ({level_of[each.id]})"
        for each in data.studies
        if level_of.get(each.id, "plot") != "plot"
    ]:
        cells.assumed.append(
            f"These studies have no plots, so their other units stand in: {words.some(unusual)}."
        )
    measured = {each.unit_id for each in data.values if not words.is_missing(each.value)}
    units = data.units
    fillers = _fillers(
        {unit.line for _, unit in units}, {unit.line for _, unit in units if unit.id in measured}, cells
    )
    kept, left_out = [], defaultdict(list)
    for study, unit in units:
        if (unit.level or "plot") != level_of[study]:
            left_out[f"{unit.level or 'plot'}s, which are not plots"].append(unit)
        elif not unit.line:
            left_out["naming no line"].append(unit)
        elif unit.line in fillers or (unit.entry_type == "filler" and unit.line not in cells.hints.keep):
            left_out["fillers or as you asked"].append(unit)
        else:
            kept.append((study, unit))
    for why, own in left_out.items():
        valued = sum(unit.id in measured for unit in own)
        names = words.some((unit.name or unit.id for unit in own), 3)
        dropped.append(f"Left out as {why}: {names}{f' ({valued:,} of them with values)' if valued else ''}.")
    return kept


def _fillers(lines: set[str], measured: set[str], cells: SheetTable) -> set[str]:
    hints = cells.hints
    if not hints.lenient and (unknown := {*hints.leave_out, *hints.keep} - lines):
        raise UserError(f"The studies have no line named {words.some(sorted(unknown))}.")
    fillers = set(hints.leave_out)
    for name in sorted(lines - fillers - set(hints.keep)):
        if FILLER.fullmatch(words.key(name)):
            fillers.add(name)
        elif BORDER.fullmatch(words.key(name)):
            fillers.add(name)
            if name in measured:
                answers = [
                    Reply("No, leave it out", Hints(leave_out=[name])),
                    Reply("Yes", Hints(keep=[name])),
                ]
                cells.ask(f'Is "{name}" the name of a line?', answers)
    return fillers


def _observations(
    data: StudyData, units: list[ObservationUnit], cells: _ServerCells, dropped: list[str]
) -> tuple[dict[str, Observations], list[Column], dict[str, str]]:
    """By trait: the values; the traits as columns, with their units; and the server's ids."""
    row_of, listed = {unit.id: row for row, unit in enumerate(units)}, {unit.id for _, unit in data.units}
    by_trait: dict[str, list[ServerValue]] = defaultdict(list)
    for each in data.values:
        if each.unit_id in row_of and not words.is_missing(each.value):
            by_trait[each.trait_id or each.trait].append(each)
    if strays := sum(each.unit_id not in listed for each in data.values):
        dropped.append(f"Values of plots that are in none of these studies: {strays:,}.")
    traits = _headings({own: values[0].trait for own, values in by_trait.items()}, data.variables)
    cells.columns.update({heading: [each.value for each in by_trait[own]] for heading, own in traits.items()})
    apply_meanings(cells)
    roles = words.by_header(cells.hints.roles, traits, cells.sheet.label, cells.hints.lenient)
    given = words.by_header(cells.hints.units, traits, cells.sheet.label, cells.hints.lenient)

    found, columns, left_out = {}, [], defaultdict(list)
    for heading, own in traits.items():
        plots = np.array([row_of[each.unit_id] for each in by_trait[own]])
        names = [units[row].name or units[row].id for row in plots.tolist()]
        column = replace(cells, columns={heading: cells.columns[heading]}, plots=names)
        if roles.get(heading, "trait") != "trait" or not column.is_numeric(heading):
            left_out["as you asked" if heading in roles else "for having no numbers"].append(f'"{heading}"')
            continue
        values, times = column.numbers(heading), read_times([each.time for each in by_trait[own]])
        present = ~np.isnan(values)
        if present.any():
            found[heading] = Observations(
                plots[present], values[present], None if times is None else times[present]
            )
            unit = (
                given.get(heading) or data.variables.get(own, Variable("", "")).unit or column.unit(heading)
            )
            columns.append(Column(heading, "trait", unit=unit))
    dropped += [f"Variables left out {why}: {words.some(names, 40)}." for why, names in left_out.items()]
    if units_given := [f"{short_name(each.name)} in {each.unit}" for each in columns if each.unit]:
        cells.assumed.append(f"Units: {words.some(units_given, 12)}.")
    located = PlotColumns(replace(cells, columns=cells.columns | {"": ["plot"]}), {"": "name"}, [])
    ids = {heading: by_trait[own][0].trait_id for heading, own in traits.items() if by_trait[own][0].trait_id}
    return measures.with_rules(found, located), columns, ids


def _headings(named: Mapping[str, str], variables: Mapping[str, Variable]) -> dict[str, str]:
    """Each trait's id by its heading. Namesakes are told apart by their units, or else their ids."""
    described = {own: variables.get(own, Variable("", "")) for own in named}
    names = {own: name or described[own].name or f"Variable {own}" for own, name in named.items()}
    for mark in ({own: described[own].unit for own in named}, {own: f"variable {own}" for own in named}):
        shared = Counter(map(words.folded, names.values()))
        names = {
            own: f"{name} ({mark[own]})" if shared[words.folded(name)] > 1 and mark[own] else name
            for own, name in names.items()
        }
    return {name: own for own, name in names.items()}
