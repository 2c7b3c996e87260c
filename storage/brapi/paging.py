"""All the rows of a call, however the server pages them. The result is whole, or there is an error."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from storage.brapi.client import Client, segment
from storage.brapi.replies import Json, RefusedError, ServerError, count, objects, part, text

Kept = TypeVar("Kept")

PAGE_SIZE = 1000
MOST_ROWS = 10_000_000
MOST_PAGES = 200_000
MOST_UNCOUNTED_PAGES = 2000
_FEW = 16


class ReplyPage(NamedTuple, Generic[Kept]):
    kept: Kept
    size: int
    ids: list[str]
    ends: int
    """Stands for its first and last row, by which a page that comes again is known."""
    pagination: Json


class PagedCall(Generic[Kept]):
    """`keep` makes of a page's rows what is held on to. `key` names the rows' ids, where none may recur."""

    def __init__(
        self,
        client: Client,
        call: str,
        keep: Callable[[list[Json]], Kept],
        filters: dict[str, str] | None = None,
        *,
        key: str = "",
        page_size: int = PAGE_SIZE,
        most_rows: int = MOST_ROWS,
    ) -> None:
        self._client, self._call, self._keep, self._filters = client, call, keep, filters or {}
        self._key, self._size, self._most_rows = key, page_size, most_rows
        self._searching, self._search_id = False, ""
        try:
            self.first = self._page(0)
        except RefusedError as error:
            # Breedbase's searches often hang, so they are only for a server that has nothing else.
            if not (client.lacks(call, error) and client.offers(f"search/{call}")):
                raise
            self._searching = True
            self.first = self._page(0)
        said = self.first.pagination
        self._total = count(said, "totalCount") or 0
        self.pages = max(count(said, "totalPages") or 0, -(-self._total // max(self.first.size, 1)))
        """0 where the server does not say."""

    def __iter__(self) -> Iterator[Kept]:
        self._check_size(self._total, self.pages, MOST_PAGES)
        rows, ids, seen, total = 0, set[str](), set[int](), self._total
        for page in chain([self.first], self._later_pages()):
            if not page.size:
                break
            if page.ends in seen:
                if self.pages:
                    raise self._not_whole("the same page twice")
                break
            seen.add(page.ends)
            # A row that an earlier page had has pushed another one out.
            rows += page.size - len(ids.intersection(page.ids))
            ids.update(page.ids)
            total = max(total, count(page.pagination, "totalCount") or 0)
            if (count(page.pagination, "totalPages") or 0) > self.pages > 0:
                raise self._not_whole("more pages than it had announced")
            self._check_size(rows, len(seen), self.pages + MOST_UNCOUNTED_PAGES)
            yield page.kept
        if rows < total or (not total and len(seen) < self.pages > 1):
            raise self._not_whole(f"{rows:,} of {total:,} rows" if total else "too few pages")

    def _later_pages(self) -> Iterator[ReplyPage[Kept]]:
        said = self.first.pagination
        self._size = count(said, "pageSize") or self._size
        token = text(said, "nextPageToken")
        # Tokens can only be followed one by one, so numbers are used where the server heeds them too.
        if token and self.pages > 1 and (second := self._page(1)).ends != self.first.ends:
            yield second
            yield from self._client.each(self._page, range(2, self.pages))
        elif token:
            for number in range(1, self.pages or MOST_PAGES):
                yield (page := self._page(number, pageToken=token))
                if not (token := text(page.pagination, "nextPageToken")):
                    return
        elif self.pages:
            yield from self._client.each(self._page, range(1, self.pages))
        else:
            # Only asking on shows whether that was all.
            for number in range(1, MOST_PAGES):
                try:
                    yield self._page(number)
                except RefusedError as error:
                    if error.status in (400, 404, 416):
                        return
                    raise

    def _page(self, number: int, **more: str) -> ReplyPage[Kept]:
        client, call = self._client, self._call
        paging: dict[str, Any] = {"page": number, "pageSize": self._size, **more}
        if self._search_id:
            reply = client.results(call, self._search_id, **paging)
        elif self._searching:
            body = {
                f"{name}s": [value] for name, value in self._filters.items() if name.endswith(("Id", "Name"))
            }
            reply, self._search_id = client.search(call, body | paging, **paging)
        else:
            reply = client.get(call, **self._filters, **paging)
        rows = objects(part(reply, "result"), "data")
        ids = list(filter(None, (text(row, self._key) for row in rows))) if self._key else []
        ends = hash(repr(rows[:1] + rows[-1:]))
        return ReplyPage(self._keep(rows), len(rows), ids, ends, part(part(reply, "metadata"), "pagination"))

    def _check_size(self, rows: int, pages: int, most_pages: int) -> None:
        for amount, most, what in ((rows, self._most_rows, "rows"), (pages, most_pages, "pages")):
            if amount > most:
                raise ServerError(
                    f"{self._client.host} has over {most:,} {what} of /{self._call}, which is the limit."
                )

    def _not_whole(self, sent: str) -> ServerError:
        return ServerError(
            f"{self._client.host} sent {sent} of /{self._call}. Its data may just have changed. Try again."
        )


def rows(
    client: Client, call: str, read: Callable[[Json], Kept], key: str = "", **filters: str
) -> list[Kept]:
    """A server may ignore the filters, so callers check each row."""
    return list(
        chain.from_iterable(PagedCall(client, call, lambda page: [*map(read, page)], filters, key=key))
    )


def rows_if_offered(
    client: Client, call: str, read: Callable[[Json], Kept], key: str = "", **filters: str
) -> list[Kept] | None:
    try:
        paged = PagedCall(client, call, lambda page: [*map(read, page)], filters, key=key)
    except RefusedError as error:
        if client.lacks(call, error):
            return None
        raise
    return list(chain.from_iterable(paged))


def of_studies(
    client: Client,
    call: str,
    read: Callable[[Json], Kept],
    studies: Sequence[str],
    key: str = "",
    **more: str,
) -> list[tuple[str, Kept]] | None:
    """Each row with its study, which is the one asked for where the row names none. None without the call.

    A server that ignores the filter sends every study at once, so those are not asked for again.
    """

    def ask(study: str) -> list[tuple[str, Kept]] | None:
        def with_study(row: Json) -> tuple[str, Kept]:
            return text(row, "studyDbId") or study, read(row)

        return rows_if_offered(client, call, with_study, key, studyDbId=study, **more)

    first, wanted = ask(studies[0]), set(studies)
    came = {studies[0], *(study for study, _ in first or ())}
    found = [each for each in first or () if each[0] in wanted]
    rest = [study for study in studies if study not in came]
    offered = first is not None
    # Some servers answer 404 for a study that has no such rows yet.
    for study, own in zip(rest, client.each(ask, rest), strict=True):
        found += [each for each in own or () if each[0] == study]
        offered |= own is not None
    return found if offered else None


def with_ids(
    client: Client, call: str, key: str, ids: Collection[str], read: Callable[[Json], Kept]
) -> dict[str, Kept]:
    """Those that the server has: from its whole list or one by one, whichever takes fewer requests."""
    wanted = set(ids)

    def keep(page: list[Json]) -> dict[str, Kept]:
        return {text(row, key): read(row) for row in page if text(row, key) in wanted}

    def one(own: str) -> dict[str, Kept]:
        return keep([record(client, f"{call}/{segment(own)}")])

    found: dict[str, Kept] = {}
    whole = None
    if len(wanted) <= _FEW:
        try:
            found = one_by_one(client, one, sorted(wanted))
        except RefusedError as error:
            # An id that is unknown may be a bad request. The list will show.
            if error.status not in (200, 400):
                raise
        if len(found) == len(wanted):
            return found
    try:
        whole = PagedCall(client, call, keep, key=key)
        found |= whole.first.kept
    except RefusedError as error:
        if not client.lacks(call, error):
            raise
    missing = sorted(wanted - found.keys())
    if len(wanted) > _FEW and (not whole or whole.pages > len(missing)):
        found |= one_by_one(client, one, missing)
    if whole and missing and found.keys().isdisjoint(missing):
        for page in whole:
            found |= page
    return found


def one_by_one(client: Client, ask: Callable[[str], dict[str, Kept]], ids: Sequence[str]) -> dict[str, Kept]:
    """A server that has nothing for the first few has no such call."""
    found: dict[str, Kept] = {}
    for some in (ids[:_FEW], ids[_FEW:]):
        for each in client.each(ask, some):
            found |= each
        if not found:
            break
    return found


def record(client: Client, call: str) -> Json:
    """Empty if the server has none."""
    try:
        return part(client.get(call), "result")
    except RefusedError as error:
        if error.is_absent:
            return {}
        raise
