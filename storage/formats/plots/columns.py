"""A table of plots while the roles of its columns are being worked out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from recommender.arrays import Ints
from storage.formats.contents import Hints, Reply
from storage.formats.directions import names_a_trait
from storage.formats.table import SheetTable
from storage.formats.words import folded, is_missing

OF_TRIAL = ("env", "year", "location", "trial")
_WHOLE = re.compile(r"^(\d+)[.,]0+$")
_ANSWERS = {
    "line": "The lines' names",
    "env": "Environments",
    "location": "Sites",
    "trial": "Trials",
    "set": "Sets within a trial",
    "year": "Years",
    "rep": "Replicates",
    "row": "Field rows",
    "col": "Field columns",
    "trait_name": "What was measured",
    "sample": "Repeated measures of a plot",
    "trait": "A trait",
    "ignore": "Leave it out",
}


def whole(cells: list[str]) -> list[str]:
    """Scripts write 3 as 3.0 once a cell of its column is empty."""
    plain = {cell: found[1] for cell in set(cells) if cell[-1:] == "0" and (found := _WHOLE.match(cell))}
    return [plain.get(cell, cell) for cell in cells] if plain else cells.copy()


@dataclass
class PlotColumns:
    table: SheetTable
    roles: dict[str, str]
    open: list[str]
    """The columns that neither the breeder nor a header has settled. So far they are traits or ignored."""
    whys: dict[str, str] = field(default_factory=dict)
    """Why a column is ignored."""
    _levels: dict[str, tuple[Ints, list[str]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table.row_numbers)

    def of(self, *roles: str) -> list[str]:
        """The columns in these roles that hold anything."""
        named = (name for name, role in self.roles.items() if role in roles)
        return [name for name in named if not all(map(is_missing, self.table.columns[name]))]

    def settle(self, name: str, role: str, why: str = "") -> None:
        self.roles[name], self.whys[name] = role, why or "not used"
        self.open = [each for each in self.open if each != name]

    def put(self, name: str, cells: list[str], role: str) -> None:
        """Other cells for a column, or one that the file has only by implication."""
        if cells != self.table.columns.get(name):
            self._levels.pop(name, None)
        self.table = replace(self.table, columns=self.table.columns | {name: cells})
        self.roles[name] = role

    def codes(self, name: str) -> Ints:
        """Each row's place among the column's `levels`."""
        if name not in self._levels:
            codes, cells = pd.factorize(np.array(self.table.columns[name], dtype=object))
            plain = ["" if is_missing(cell) else folded(cell) for cell in whole(cells.tolist())]
            alike, levels = pd.factorize(np.array(plain, dtype=object))
            self._levels[name] = alike[codes], levels.tolist()
        return self._levels[name][0]

    def levels(self, name: str) -> list[str]:
        self.codes(name)
        return self._levels[name][1]

    def groups(self, names: Iterable[str]) -> Ints:
        """A number for each row, which rows share if they agree in all these columns."""
        groups = np.zeros(len(self), dtype=np.int64)
        for name in names:
            groups = pd.factorize(groups * len(self.levels(name)) + self.codes(name))[0]
        return groups

    def count(self, names: Iterable[str]) -> int:
        """How many different rows these columns have."""
        return int(self.groups(names).max()) + 1

    def follows_from(self, name: str, others: Sequence[str]) -> bool:
        return self.count([*others, name]) == self.count(others)

    def texts(self) -> list[str]:
        """The open columns of text without a gap."""
        return [n for n in self.open if not self.table.is_numeric(n) and "" not in self.levels(n)]

    def counts(self) -> list[str]:
        """The open columns of whole numbers without a gap, whose headers name no trait."""
        return [
            name
            for name in self.open
            if not names_a_trait(name)
            and all(cell.isdecimal() for cell in whole(self.table.columns[name][:50]))
            and all(level.isdecimal() for level in self.levels(name))
        ]

    def ask_role(self, text: str, name: str, roles: Sequence[str]) -> None:
        """Settle a column in the first role, and ask whether that is right."""
        self.settle(name, roles[0])
        self.ask(text, {_ANSWERS[role]: {name: role} for role in roles})

    def ask(self, text: str, answers: Mapping[str, Mapping[str, str]]) -> None:
        """`answers` give roles to columns."""
        offered = [Reply(words, Hints(roles=roles)) for words, roles in answers.items()]
        self.table.ask(text, offered, next(iter(offered[0].hints.roles)))
