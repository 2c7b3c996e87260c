"""Lines that have several rows in one cohort of a table of lines."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.errors import UserError
from storage.formats import words
from storage.formats.contents import Column, Hints, Reply
from storage.formats.plots.headers import LONG_FORM
from storage.formats.table import SheetTable
from storage.formats.times import read_times
from storage.formats.values import size_ratio


class Entries:
    """The rows of each line in each cohort. What they disagree on becomes one question, in `settle`."""

    def __init__(
        self, table: SheetTable, columns: Sequence[Column], keys: Sequence[Hashable], checks: list[bool]
    ):
        self.table, self.columns = table, list(columns)
        numbered: dict[Hashable, int] = {}
        self.of_row = np.array([numbered.setdefault(key, len(numbered)) for key in keys])
        self.first_rows = np.unique(self.of_row, return_index=True)[1]
        self.checks = np.bincount(self.of_row, checks) > 0
        self.repeat = len(numbered) < len(keys)
        self._disputed: set[int] = set()
        self._facts_differ = False

    @cached_property
    def times(self) -> Floats | None:
        """When each row was measured, if a column of dates tells a line's rows apart."""
        for column in self.columns if self.repeat or "by-time" in self.table.hints.repeats.values() else ():
            times = read_times(self.table.columns[column.name]) if column.role == "text" else None
            if times is None or np.isnan(times).any():
                continue
            if not self.repeat or (times != times[self.first_rows[self.of_row]]).any():
                return times
        return None

    def _in_order(self, rows: Ints, rule: str | None) -> Ints:
        """Places in `rows`, with that of the row that counts first."""
        order = np.arange(len(rows)) if self.times is None else np.argsort(self.times[rows], kind="stable")
        return order[::-1] if rule == "last" else order

    def rule(self, trait: str) -> str | None:
        repeats = self.table.hints.repeats
        return repeats.get(trait, repeats.get(""))

    def traits(self, name: str, rows: Ints, values: Floats) -> dict[str, Floats]:
        """One value an entry from those in `rows`; by time, a trait for each date."""
        if self.rule(name) != "by-time":
            return {name: self._combined(rows, values, self.rule(name))}
        if self.times is None:
            raise UserError(
                f"{self.table.sheet.label} has no column of dates such as 2024-06-01, so repeats cannot be "
                "kept by time. Take their mean, the first or the last."
            )
        days = np.datetime_as_string(self.times[rows].astype(np.int64).astype("datetime64[s]"), unit="D")
        return {
            f"{name} {day}": self._combined(rows[days == day], values[days == day], "mean")
            for day in sorted({*days})
        }

    def _combined(self, rows: Ints, values: Floats, rule: str | None) -> Floats:
        order = self._in_order(rows, rule)
        entries, values = self.of_row[rows][order], values[order]
        entries, values = entries[~np.isnan(values)], values[~np.isnan(values)]
        combined = np.full(len(self.first_rows), np.nan)
        distinct, first = np.unique(entries, return_index=True)
        combined[distinct] = values[first]
        differing = np.unique(entries[values != combined[entries]])
        if len(differing) and rule not in ("first", "last"):
            combined[differing] = np.bincount(entries, values)[differing] / np.bincount(entries)[differing]
            self._disputed.update(differing[~self.checks[differing]].tolist() if rule is None else ())
        return combined

    def labels(self, cells: Sequence[str], *, binding: bool = False) -> list[str]:
        """Each entry's first cell that holds anything. Rows must agree on what is `binding`."""
        if not self.repeat:
            return list(cells)
        found, rule = [""] * len(self.first_rows), self.rule("")
        for row in self._in_order(np.arange(len(cells)), rule).tolist():
            entry, cell = self.of_row[row], cells[row]
            found[entry] = found[entry] or cell
            if (
                binding
                and cell not in ("", found[entry])
                and rule not in ("first", "last")
                and not self.checks[entry]
            ):
                self._disputed.add(int(entry))
                self._facts_differ = True
        return found

    def settle(self, lines: Sequence[str], single: Mapping[str, str]) -> None:
        table = self.table
        if not self._disputed:
            if self.repeat and "trait_name" not in single:
                how = {
                    "first": "their first values",
                    "last": "their last values",
                    "by-time": "a trait a date",
                }
                repeated = (lines[row] for row in self.first_rows[np.bincount(self.of_row) > 1])
                kept = how.get(self.rule("") or "", "the mean of any values that differ")
                kept += " by row" * (self.rule("") in ("first", "last") and self.times is None)
                table.assumed.append(f"Repeated lines were kept once, with {kept}: {words.some(repeated)}.")
            return
        rows = np.flatnonzero(self.of_row == min(self._disputed)).tolist()
        dated = self.times is not None
        what = "decisions or parents" if self._facts_differ else "values"
        text = f'"{lines[rows[0]]}" has different {what} in {words.some(map(table.row, rows))}' + (
            f", as do {len(self._disputed) - 1:,} more lines." if len(self._disputed) > 1 else "."
        )
        answers = [Reply(f"Take the {rule}", Hints(repeats={"": rule})) for rule in ("last", "first")]
        if not self._facts_differ:
            answers.insert(0, Reply("Take the mean", Hints(repeats={"": "mean"})))
            answers += [Reply("Keep each date as a trait", Hints(repeats={"": "by-time"}))] * dated
        telling = "" if dated else self._telling_column(single)
        if telling:
            examples = words.some(dict.fromkeys(table.columns[telling]), 3)
            text += f' Column "{telling}" tells such rows apart ({examples}).'
            answers = self._meanings(telling, single, answers)
        elif 2 * len(self._disputed) > len(self.first_rows):
            plots = Reply("The rows are plots", Hints(kind="plots", roles={single["line"]: "line"}))
            answers.insert(len(answers) if dated or self._facts_differ else 0, plots)
        table.ask(f"{text} How should they be read?", answers, telling or single["line"], rows)

    def _telling_column(self, single: Mapping[str, str]) -> str:
        """The column with the fewest different cells that makes every row unique."""
        table, rows = self.table, np.flatnonzero(~self.checks[self.of_row]).tolist()
        traits = table.columns[single["trait_name"]] if "trait_name" in single else [""] * len(self.of_row)
        sizes = {}
        for column in self.columns:
            cells = table.columns[column.name]
            if column.role in ("text", "ignore") or (column.role == "trait" and all(map(str.isdigit, cells))):
                size, most = (
                    len(set(cells)),
                    np.bincount(self.of_row).max() if column.role == "trait" else len(cells) / 2,
                )
                if size <= most and len({(self.of_row[row], traits[row], cells[row]) for row in rows}) == len(
                    rows
                ):
                    sizes[column.name] = size
        return min(sizes, key=sizes.__getitem__, default="")

    def _meanings(self, telling: str, single: Mapping[str, str], combining: list[Reply]) -> list[Reply]:
        table = self.table
        combining = [Reply(a.text, a.hints.plus(Hints(roles={telling: "ignore"}))) for a in combining]
        if "trait_name" in single:
            return combining
        measured = [c.name for c in self.columns if c.role == "trait" and c.name != telling]
        cohorts = [Reply("It names cohorts", Hints(roles={telling: "cohort"}))] * ("cohort" not in single)
        if not measured or self._facts_differ:
            return [*cohorts, *combining]
        counts = table.is_numeric(telling) and all(len(cell) < 3 for cell in table.columns[telling])
        counts = counts or all(map(words.names_a_replicate, table.columns[telling]))
        role, what = ("rep", "replicates") if counts else ("env", "sites")
        plots = Reply(
            f"It names {what}: the rows are plots",
            Hints(kind="plots", roles={single["line"]: "line", telling: role}),
        )
        naming = {telling: "trait_name"} | ({measured[0]: "value"} if len(measured) == 1 else {})
        traits = Reply("Each is a trait of its own", Hints(kind="lines", roles=naming))
        unnamed = len(measured) == 1 and words.key(measured[0]) in LONG_FORM["value"]
        if len(measured) == 1 and not counts and (unnamed or size_ratio(table, telling, measured[0]) > 2):
            return [traits, plots, *cohorts, *combining]
        return [plots, *combining, traits, *cohorts] if counts else [*combining, plots, traits, *cohorts]
