"""Which rows of a later file describe plots that are known already."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import Literal, TypeVar

import numpy as np

from recommender.arrays import Floats
from storage.formats.plots.design_ids import parse_design_id
from storage.queries.plots import PlotPlace

Pairs = dict[int, int]
"""From a new row to a known one."""
Agreement = Literal["same", "different", "mixed", "unknown"]
"""Of the values that both sides have. They are unknown where there are too few to tell."""
Key = TypeVar("Key", bound=Hashable)

_LOCATORS = (("name",), ("plot",), ("row", "col"))
"""Each of these finds one plot within a block."""
_BLOCKING = ("set", "rep", "block")
_PLAIN_ID = re.compile(r"(?:plot|[a-z])?[\W_]?\d{1,5}", re.IGNORECASE)
"""Every trial has a plot 101 or P1, so such an id identifies nothing by itself."""
_MOST = 0.8


@dataclass(frozen=True)
class Pairing:
    pairs: Pairs
    values: Agreement
    by_id: bool
    """Most pairs share an id that no other trial would use, and their line."""
    by_position: bool
    """Most pairs share a plot number or a position, and their line."""
    covers: bool
    """The pairs make up most of the smaller side."""


class PlotRows:
    """Every row that any file gave. A plot goes by the number of its first row, which gathers the others."""

    def __init__(self, places: Sequence[PlotPlace], values: Floats) -> None:
        """`values` has a row for each place and a column for each trait, and is changed."""
        self.places, self.values = list(places), values
        self.before = np.full_like(values, np.nan)
        """The values that each row's plot had until that row came."""

    def merge(self, pairs: Pairs) -> None:
        """What a later row says stands, and its blanks replace nothing."""
        for new, known in pairs.items():
            both = zip(self.places[known], self.places[new], strict=True)
            self.places[known] = PlotPlace._make(old if said is None else said for old, said in both)
        later, earlier = list(pairs), list(pairs.values())
        self.before[later] = self.values[earlier]
        self.values[earlier] = np.where(
            np.isnan(self.values[later]), self.values[earlier], self.values[later]
        )

    def count_replaced(self, rows: Sequence[int]) -> int:
        return int((np.abs(self.values[rows] - self.before[rows]) > 0).sum())

    def are_measured(self, rows: list[int]) -> bool:
        return not np.isnan(self.values[rows]).all()

    def pair(self, known: Sequence[int], new: Sequence[int]) -> Pairing:
        """`known` are the plots of one experiment. Those of another pair only by their ids."""
        pairs: Pairs = {}
        smaller = min(len(known), len(new))

        def left() -> tuple[list[int], list[int]]:
            taken = set(pairs.values())
            return [row for row in known if row not in taken], [row for row in new if row not in pairs]

        pairs |= _one_to_one(known, new, lambda row: self.places[row].outside_id)
        pairs |= _one_to_one(*left(), self.own_id)
        identified = pairs.copy()
        # A design's plot is known by its id alone: another design has other lines in the same places.
        new = [row for row in new if row in pairs or not parse_design_id(self.places[row].name or "")]
        pairs |= self._alike(*left())
        pairs |= self._relabelled(*left(), trusted=self._agreement(pairs) == "same")
        for locator in _LOCATORS:
            pairs |= self._located(*left(), (*locator, "line"))
        replanted: Pairs = {}
        for locator in _LOCATORS:
            replanted |= (found := self._located(*left(), locator))
            pairs |= found

        values = self._agreement(pairs)
        # Two experiments at one site share plot numbers and checks, but little else.
        apart = 2 * len(replanted) > len(pairs) or self._share_few_lines(known, new)
        if apart and values != "same" and not self._identical(pairs):
            pairs, values = identified, self._agreement(identified)
        steady = [(row, old) for row, old in pairs.items() if self._same_line(row, old)]
        return Pairing(
            pairs,
            values,
            by_id=2 * sum(row in identified for row, _ in steady) > len(pairs),
            by_position=2 * sum(self._same_position(*pair) for pair in steady) > len(pairs),
            covers=2 * len(pairs) > smaller,
        )

    def own_id(self, row: int) -> str | None:
        name = self.places[row].name
        return None if name is None or _PLAIN_ID.fullmatch(name) else name

    def _same_line(self, new: int, known: int) -> bool:
        return self.places[new].line in (None, self.places[known].line)

    def _same_position(self, new: int, known: int) -> bool:
        ours, theirs = self.places[new], self.places[known]
        return any(
            all(getattr(ours, name) == getattr(theirs, name) is not None for name in locator)
            for locator in _LOCATORS
        )

    def _share_few_lines(self, known: Sequence[int], new: Sequence[int]) -> bool:
        ours, theirs = ({self.places[row].line for row in rows} for rows in (known, new))
        return None not in theirs and 2 * len(ours & theirs) < min(len(ours), len(theirs))

    def _alike(self, known: list[int], new: list[int]) -> Pairs:
        """Rows that agree in all that both of them say."""

        def said(row: int) -> frozenset[str]:
            return frozenset(
                n for n, v in zip(PlotPlace._fields, self.places[row], strict=True) if v is not None
            )

        ours, theirs = _grouped(known, said), _grouped(new, said)
        pairs: Pairs = {}
        for old, later in sorted(product(ours, theirs), key=lambda both: -len(both[0] & both[1])):
            shared = old & later
            if "line" not in shared and not any(shared.issuperset(locator) for locator in _LOCATORS):
                continue
            key, taken = self._key(sorted(shared)), set(pairs.values())
            free = _grouped((row for row in ours[old] if row not in taken), key)
            for place, rows in _grouped((row for row in theirs[later] if row not in pairs), key).items():
                pairs |= self._tell_apart(free.get(place, []), rows)
        return pairs

    def _key(self, fields: Sequence[str]) -> Callable[[int], Hashable]:
        get = attrgetter(*fields)
        return lambda row: get(self.places[row])

    def _tell_apart(self, known: list[int], new: list[int]) -> Pairs:
        """Among rows that only their values can tell apart, such as a check's plots."""
        pairs: Pairs = {}
        if known and len(known) + len(new) > 2 and (traits := self._shared_traits(known, new)):
            # First by all the values, and then by any one, since another may have been corrected.
            for columns in [traits, *([trait] for trait in traits)]:
                pairs |= (found := self._by_values(known, new, columns))
                taken = set(found.values())
                known, new = [r for r in known if r not in taken], [r for r in new if r not in found]
        return pairs | (dict(zip(new, known, strict=True)) if len(known) == len(new) else {})

    def _shared_traits(self, known: list[int], new: list[int]) -> list[int]:
        ours, theirs = (~np.isnan(self.values[rows]).all(axis=0) for rows in (known, new))
        return list(np.flatnonzero(ours & theirs).tolist())

    def _by_values(self, known: list[int], new: list[int], traits: list[int]) -> Pairs:
        def key(row: int) -> Hashable:
            return self.places[row].line, self.values[row, traits].tobytes()

        ours, theirs = _grouped(known, key), _grouped(new, key)
        return {
            row: old
            for same, rows in theirs.items()
            for row, old in zip(rows, ours.get(same, []), strict=False)
        }

    def _relabelled(self, known: list[int], new: list[int], *, trusted: bool) -> Pairs:
        """Plots that go by other labels now, as rep R1 for 1, and are known by their line and values."""
        traits = self._shared_traits(known, new)
        known, new = (
            [r for r in rows if not np.isnan(self.values[r, traits]).all()] for rows in (known, new)
        )
        twins = self._by_values(known, new, traits)
        nearly_all = len(twins) >= _MOST * min(len(known), len(new))
        return twins if nearly_all and (trusted or self._agreement(twins) == "same") else {}

    def _located(self, known: list[int], new: list[int], fields: tuple[str, ...]) -> Pairs:
        """Rows that agree in these fields and in their block, whatever else was corrected."""
        said = [
            n
            for n in _BLOCKING
            if all(any(getattr(self.places[r], n) for r in rows) for rows in (known, new))
        ]
        key = self._key([*fields, *said])
        known, new = (
            [row for row in rows if all(getattr(self.places[row], name) is not None for name in fields)]
            for rows in (known, new)
        )
        return _one_to_one(known, new, key)

    def _compared(self, pairs: Pairs) -> Iterable[tuple[Floats, Floats]]:
        """For each trait, the values that both sides have."""
        for later, earlier in zip(
            self.values[list(pairs)].T, self.values[list(pairs.values())].T, strict=True
        ):
            if (both := ~np.isnan(later + earlier)).any():
                yield later[both], earlier[both]

    def _identical(self, pairs: Pairs) -> bool:
        equal = [np.array_equal(*both) for both in self._compared(pairs)]
        return bool(equal) and all(equal)

    def _agreement(self, pairs: Pairs) -> Agreement:
        found: set[Agreement] = set()
        for later, earlier in self._compared(pairs):
            # A spreadsheet may have rounded them.
            equal = np.isclose(later, earlier, rtol=1e-4, atol=0)
            # Scores such as lodging are mostly one value, which agrees by chance.
            telling = earlier != Counter(earlier.tolist()).most_common(1)[0][0]
            if telling.sum() >= 2:
                share = equal[telling].mean()
                found.add("same" if share >= _MOST else "mixed" if share >= 0.5 else "different")
            elif 2 * equal.sum() < len(equal):
                found.add("different")
        return "mixed" if len(found) > 1 else next(iter(found), "unknown")


def _grouped(rows: Iterable[int], key: Callable[[int], Key]) -> dict[Key, list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _one_to_one(known: Iterable[int], new: Iterable[int], key: Callable[[int], Hashable]) -> Pairs:
    """Rows whose key is not None, and is theirs alone on both sides."""
    ours = _grouped(known, key)
    return {
        rows[0]: ours[shared][0]
        for shared, rows in _grouped(new, key).items()
        if shared is not None and len(rows) == len(ours.get(shared, [])) == 1
    }
