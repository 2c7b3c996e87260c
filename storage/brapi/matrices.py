"""Fetching a marker set's calls into one grid: as an allele matrix or, from Breedbase, call by call."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from storage.brapi import paging
from storage.brapi.client import Client, segment
from storage.brapi.replies import (
    Json,
    RefusedError,
    ServerError,
    as_text,
    count,
    objects,
    part,
    several,
    text,
    texts,
)
from storage.formats import words

CellIds = NDArray[np.uint16]

MOST_CALLS = 500_000_000
_BLOCK = {"VARIANTS": 250, "CALLSETS": 1000}
_FRACTION = re.compile(r"\d\.\d{3,}")


@dataclass(frozen=True, eq=False)
class CallGrid:
    variants: dict[str, str]
    call_sets: dict[str, str]
    """The rows and the columns by id, each with the name that came with the calls, if any did."""
    ids: CellIds
    """Each call's place in `cells`."""
    cells: list[str]
    """The distinct calls as written, with / between alleles. The first is the missing one."""
    holds: str
    """GT or DS for a matrix. Single calls do not say."""
    disputed: int = 0
    """Calls that came twice and differed, and so count as missing."""

    def only(self, variants: Collection[str], call_sets: Collection[str]) -> "CallGrid":
        if (len(variants), len(call_sets)) == self.ids.shape:
            return self
        rows, columns = (
            [own in variants for own in self.variants],
            [own in call_sets for own in self.call_sets],
        )
        return replace(
            self,
            variants={own: name for own, name in self.variants.items() if own in variants},
            call_sets={own: name for own, name in self.call_sets.items() if own in call_sets},
            ids=self.ids[np.ix_(rows, columns)],
        )


class _CellNumbers(dict[object, int]):
    """Numbers each distinct call, for all the pages that are being read at once."""

    def __init__(self) -> None:
        self.cells, self.marks, self._lock = {"": 0}, dict[str, str](), Lock()

    def learn_marks(self, result: Json) -> None:
        said = {"sepPhased": "/", "sepUnphased": "/", "unknownString": "."}
        self.marks = {mark: ours for name, ours in said.items() if (mark := text(result, name))} | self.marks

    def __missing__(self, written: object) -> int:
        cell = as_text(written)
        for mark, ours in self.marks.items():
            cell = ours.join(cell.split(mark)) if ours == "/" or mark in cell.split("/") else cell
        cell = f"{float(cell):.2f}" if _FRACTION.fullmatch(cell) else re.sub("[|,:]", "/", cell).upper()
        with self._lock:
            number = self.cells.setdefault(cell, len(self.cells))
        if number > 4000:
            raise ServerError("The server's marker calls are too various to be genotypes.")
        if len(self) < 100_000:
            self[written] = number
        return number


class _MatrixBlock(NamedTuple):
    variants: list[str]
    call_sets: list[str]
    ids: CellIds
    holds: str
    pagination: dict[str, Json]


def fetch_grid(client: Client, set_id: str) -> CallGrid:
    ways: list[tuple[str, Callable[[], CallGrid]]] = [
        ("allelematrix", partial(_matrix, client, set_id, _by_get)),
        ("variantsets/{id}/calls", partial(_calls, client, set_id, f"variantsets/{segment(set_id)}/calls")),
        ("calls", partial(_calls, client, set_id, "calls")),
    ]
    # A search is tried early only where it is known to be there, since Breedbase's often hang.
    if (offered := client.offers("search/allelematrix")) is not False:
        ways.insert(
            1 if offered else 3, ("search/allelematrix", partial(_matrix, client, set_id, _by_search))
        )
    for call, fetch in ways:
        try:
            return fetch()
        except RefusedError as error:
            if not client.lacks(call, error):
                raise
    raise ServerError(f"{client.host} lists a marker set, but offers no calls.")


def _by_get(client: Client, set_id: str, pages: tuple[int, int], sizes: tuple[int, int]) -> Json:
    query: dict[str, int] = {}
    for name, page, size in zip(("Variant", "CallSet"), pages, sizes, strict=True):
        query |= {f"dimension{name}Page": page, f"dimension{name}PageSize": size}
    return client.get(
        "allelematrix", variantSetDbId=set_id, dataMatrixAbbreviations="GT", expandHomozygotes="true", **query
    )


def _by_search(client: Client, set_id: str, pages: tuple[int, int], sizes: tuple[int, int]) -> Json:
    paged = zip(_BLOCK, pages, sizes, strict=True)
    body = {
        "variantSetDbIds": [set_id] if set_id else [],
        "dataMatrixAbbreviations": ["GT"],
        "expandHomozygotes": True,
        "pagination": [{"dimension": name, "page": page, "pageSize": size} for name, page, size in paged],
    }
    return client.search("allelematrix", body)[0]


def _matrix(client: Client, set_id: str, ask: Callable[[Client, str, Any, Any], Json]) -> CallGrid:
    numbers = _CellNumbers()

    def block(sizes: Iterable[int], pages: Iterable[int]) -> _MatrixBlock:
        return _read_block(client, part(ask(client, set_id, pages, sizes), "result"), numbers)

    first = block(_BLOCK.values(), (0, 0))
    sizes, totals, pages = [], [], []
    for (name, asked), sent in zip(_BLOCK.items(), first.ids.shape, strict=True):
        said = first.pagination.get(name, {})
        sizes.append(count(said, "pageSize") or asked)
        totals.append(count(said, "totalCount") or sent)
        pages.append(max(count(said, "totalPages") or 1, -(-totals[-1] // max(sent, 1))))
    if totals[0] * totals[1] > MOST_CALLS or pages[0] * pages[1] > paging.MOST_PAGES:
        raise _too_many(client)
    blocks, held = [first], first.ids.size
    for each in client.each(partial(block, sizes), list(product(*map(range, pages)))[1:]):
        blocks.append(each)
        if (held := held + each.ids.size) > MOST_CALLS:
            raise _too_many(client)

    rows = {own: at for at, own in enumerate(dict.fromkeys(chain(*(each.variants for each in blocks))))}
    columns = {own: at for at, own in enumerate(dict.fromkeys(chain(*(each.call_sets for each in blocks))))}
    distinct = {(*each.variants[:1], *each.call_sets[:1]) for each in blocks if each.ids.size}
    repeated = len(distinct) < sum(each.ids.size > 0 for each in blocks)
    if repeated or held != len(rows) * len(columns) or len(rows) < totals[0] or len(columns) < totals[1]:
        raise ServerError(
            f"{client.host} sent pages of marker calls that do not make up the whole. Try again."
        )
    ids = np.zeros((len(rows), len(columns)), np.uint16)
    for each in blocks:
        ids[np.ix_([rows[own] for own in each.variants], [columns[own] for own in each.call_sets])] = each.ids
    return CallGrid(
        dict.fromkeys(rows, ""), dict.fromkeys(columns, ""), ids, list(numbers.cells), first.holds
    )


def _read_block(client: Client, result: Json, numbers: _CellNumbers) -> _MatrixBlock:
    numbers.learn_marks(result)
    variants, call_sets = texts(result, "variantDbIds"), texts(result, "callSetDbIds")
    layers = {
        text(each, "dataMatrixAbbreviation").upper() or "GT": each for each in objects(result, "dataMatrices")
    }
    holds = "DS" if "DS" in layers and "GT" not in layers else "GT"
    rows = several(layers.get(holds, {}), "dataMatrix")
    try:
        if len(rows) != len(variants) or any(
            not isinstance(row, list) or len(row) != len(call_sets) for row in rows
        ):
            raise TypeError
        cells = np.fromiter(chain.from_iterable(rows), object, len(variants) * len(call_sets))
        codes, distinct = pd.factorize(cells)
        # A null has the code -1.
        ids = np.array([*map(numbers.__getitem__, distinct), 0], np.uint16)[codes]
    except TypeError:
        raise ServerError(
            f"{client.host} sent an allele matrix that does not fit its markers and samples."
        ) from None
    pagination = {text(each, "dimension").upper(): each for each in objects(result, "pagination")}
    return _MatrixBlock(variants, call_sets, ids.reshape(len(variants), len(call_sets)), holds, pagination)


def _calls(client: Client, set_id: str, call: str) -> CallGrid:
    numbers = _CellNumbers()

    def keep(page: list[Json]) -> list[tuple[str, str, str, str, int]]:
        return [
            (
                text(row, "variantDbId"),
                text(row, "variantName"),
                text(row, "callSetDbId"),
                text(row, "callSetName"),
                numbers[written_call(row)],
            )
            for row in page
            if text(row, "variantSetDbId") in ("", set_id) or not set_id
        ]

    rows: dict[str, tuple[int, str]] = {}
    columns: dict[str, tuple[int, str]] = {}
    pages = []
    filters = {"variantSetDbId": set_id} if call == "calls" else {}
    for page in paging.PagedCall(client, call, keep, filters, page_size=10_000, most_rows=MOST_CALLS // 5):
        placed = [
            (
                rows.setdefault(variant or marker, (len(rows), marker))[0],
                columns.setdefault(call_set or sample, (len(columns), sample))[0],
                number,
            )
            for variant, marker, call_set, sample, number in page
        ]
        pages.append(np.array(placed, np.int32).reshape(-1, 3))
        if len(rows) * len(columns) > MOST_CALLS:
            raise _too_many(client)
    # A line that was genotyped twice comes twice under one id. 0/1 and 1/0 are the same call.
    first: dict[str, int] = {}
    same = np.array(
        [first.setdefault("/".join(sorted(cell.split("/"))), at) for cell, at in numbers.cells.items()]
    )
    same[[words.is_missing(cell) or "." in cell.split("/") for cell in numbers.cells]] = 0
    for at, each in enumerate(pages):
        each[:, 2] = same[each[:, 2]]
        pages[at] = each[each[:, 2] > 0].T
    ids = np.zeros((len(rows), len(columns)), np.uint16)
    for row, column, number in pages:
        ids[row, column] = number
    disputed = np.zeros(ids.shape, bool)
    for row, column, number in pages:
        differs = ids[row, column] != number
        disputed[row[differs], column[differs]] = True
    ids[disputed] = 0
    variants, call_sets = ({own: name for own, (_, name) in each.items()} for each in (rows, columns))
    return CallGrid(variants, call_sets, ids, list(numbers.cells), "", int(disputed.sum()))


def written_call(row: Json) -> str:
    return text(row, "genotypeValue") or "/".join(texts(part(row, "genotype"), "values"))


def _too_many(client: Client) -> ServerError:
    return ServerError(
        f"{client.host} has over {MOST_CALLS:,} calls in that marker set, which is the limit. Export a file."
    )
