"""A BrAPI server on loopback, which can take on the habits and the faults of real ones."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np

from tests import brapi_data as rows

TOKEN, USER, PASSWORD = "secret-token-1", "ana", "correct horse&"
USUAL = (
    *(
        "serverinfo",
        "studies",
        "trials",
        "seasons",
        "observationunits",
        "observations",
        "variables",
        "germplasm",
    ),
    *("pedigree", "variantsets", "callsets", "samples", "variants", "allelematrix"),
    *("lists", "crossingprojects", "plannedcrosses"),
)
_GENOTYPES = np.array(["0/0", "0|1", "1/1", "."], object)
_COLLAPSED = np.array(["0", "0/1", "1", "."], object)


@dataclass
class Habits:
    calls: tuple[str, ...] = USUAL
    name: str = "Test server"
    crop: str = ""
    page_size: int = 1000
    """The most that it sends, whatever is asked for."""
    pagination: str = "given"
    """Or "null" and "missing", which still page; "none", which sends all; or "token"."""
    ignores_filters: bool = False
    pedigree_strings: bool = False
    lower_case: bool = False
    search: int = 0
    """The status with which a search gives an id to poll; with 0 it gives its results."""
    collapses: bool = False
    lists_take: str = "names"
    refuses_repeated_name: bool = True
    delay: float = 0


class Asked(NamedTuple):
    method: str
    call: str
    query: dict
    body: object
    headers: dict


class Refusal(Exception):
    """A status and a text."""


@dataclass
class BrapiServer:
    held: rows.ServerHoldings
    habits: Habits = field(default_factory=Habits)
    token: str = TOKEN
    faults: list = field(default_factory=list)
    """Functions of a request and its handler. One that returns True has answered."""
    asked: list[Asked] = field(default_factory=list)
    sent: list | None = field(default_factory=list)
    """Each request with its status and reply, unless this is None."""
    most_at_once: int = 0

    def __enter__(self):
        self._busy, self._searches, self.stopped = [], {}, threading.Event()
        self._http = _Http(("127.0.0.1", 0), type("Handler", (_Handler,), {"owner": self}))
        self.url = f"http://127.0.0.1:{self._http.server_port}{self.habits.crop}/brapi/v2"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()

    def fail(self, call, how, *, times=1, page=None, method="GET"):
        """`how(handler)` answers the next requests of that call, or of that page of it."""
        left = list(range(times))

        def fault(asked, handler):
            if (asked.method, asked.call) == (method, call) and page in (
                None,
                int(asked.query.get("page", 0)),
            ):
                with suppress(IndexError):
                    left.pop()
                    how(handler)
                    return True
            return False

        self.faults.append(fault)

    def serve(self, asked, handler):
        self.asked.append(asked)
        self._busy.append(1)
        self.most_at_once = max(self.most_at_once, len(self._busy))
        time.sleep(self.habits.delay)
        self._busy.pop()
        if any(fault(asked, handler) for fault in self.faults):
            return
        try:
            status, reply = self.answer(asked)
        except Refusal as refusal:
            handler.send(*refusal.args)
            return
        if self.sent is not None:
            self.sent.append((asked, status, reply))
        handler.send(status, reply)

    def answer(self, asked):
        call, query, habits = asked.call, asked.query, self.habits
        if call == ("/brapi/v1/token" if habits.crop else "token"):
            said = asked.body if isinstance(asked.body, dict) == bool(habits.crop) else {}
            said = dict(parse_qsl(said)) if isinstance(said, str) else said
            right = (said.get("username"), said.get("password")) == (USER, PASSWORD)
            return 200, {"access_token": self.token if right else None, "metadata": {}}
        if self.token and asked.headers.get("Authorization") != f"Bearer {self.token}":
            raise Refusal(401, f"Not a valid token: {asked.headers.get('Authorization')}")
        first, *rest = call.split("/")
        service = "/".join(
            [first, *(rest[:1] if first == "search" else ["{id}", rest[1]] if rest[1:] else [])]
        )
        if service not in habits.calls:
            raise Refusal(404, "<html><body><h1>Not found</h1></body></html>")
        if first == "search":
            return self._search(asked, *rest)
        if asked.method == "POST":
            return 200, _reply({"data": [self._add(first, each) for each in asked.body]})
        if call == "serverinfo":
            listed = [{"service": each, "methods": ["GET"], "versions": ["2.1"]} for each in habits.calls]
            return 200, _reply({"serverName": habits.name, "calls": listed})
        if call == "allelematrix":
            paged = [
                (query[f"dimension{way}Page"], query[f"dimension{way}PageSize"])
                for way in ("Variant", "CallSet")
            ]
            return 200, self._matrix(paged)
        if service == "germplasm/{id}/pedigree":
            return 200, _reply(rows.pedigree_row(self.held, rest[0]))
        if len(rest) == 1:
            items, as_row = self._listed(first, {})
            found = [row for row in map(as_row, items) if rest[0] == next(iter(row.values()))]
            if not found:
                raise Refusal(404, "No such id")
            return 200, _reply(found[0])
        return 200, self._page(call.rpartition("/")[2], query)

    def _listed(self, call, query):
        """The items, and what makes a row of one."""
        held, study = self.held, None if self.habits.ignores_filters else query.get("studyDbId")
        plots = (
            [plot for plot in held.plots if study in (None, plot["study"])]
            if call[:4] in ("obse", "germ", "pedi")
            else []
        )
        lines = list(dict.fromkeys(plot["line"] for plot in plots) if study else held.names)
        if not self.habits.ignores_filters and "germplasmName" in query:
            lines = [own for own in lines if held.names[own] == query["germplasmName"]]

        def unit(plot):
            row = rows.unit_row(held, plot)
            if self.habits.lower_case:
                row["observationUnitPosition"]["entryType"] = row["observationUnitPosition"][
                    "entryType"
                ].lower()
            if query.get("includeObservations") == "true":
                row["observations"] = [rows.observation_row(plot, at) for at in range(len(plot["values"]))]
            return row

        def single_call(item):
            (column, own), at = item
            dose = held.doses[at, column]
            named = {"callSetDbId": f"c-{own}", "variantDbId": f"m{at}", "variantName": f"snp{at}"}
            return named | {"genotype": {"values": ["NA" if dose < 0 else str(dose)]}}

        markers, years = range(len(held.doses)), {year for *_, year in held.studies.values()}
        marker_set = {"variantSetDbId": "chip", "variantSetName": "SNP chip", "studyDbId": "lab"}
        return {
            "studies": lambda: (list(held.studies), partial(rows.study_row, held)),
            "trials": lambda: (
                [{"trialDbId": "t1", "trialName": "Winter wheat", "programName": "Wheat"}],
                dict,
            ),
            "seasons": lambda: ([{"seasonDbId": f"season{year % 10}", "year": year} for year in years], dict),
            "observationunits": lambda: (plots, unit),
            "observations": lambda: (
                [(plot, at) for plot in plots for at in range(len(plot["values"]))],
                lambda item: rows.observation_row(*item),
            ),
            "variables": lambda: (list(rows.UNITS), rows.variable_row),
            "germplasm": lambda: (
                lines,
                lambda own: rows.germplasm_row(held, own, self.habits.pedigree_strings),
            ),
            "pedigree": lambda: (lines, partial(rows.pedigree_row, held)),
            "variantsets": lambda: (
                [marker_set | {"callSetCount": len(held.names), "variantCount": len(markers)}]
                if markers
                else [],
                dict,
            ),
            "callsets": lambda: (
                lines,
                lambda own: {
                    "callSetDbId": f"c-{own}",
                    "callSetName": f"Well {own}",
                    "sampleDbId": f"d-{own}",
                    "variantSetDbIds": ["chip"],
                },
            ),
            "samples": lambda: (
                lines,
                lambda own: {"sampleDbId": f"d-{own}", "sampleName": f"Leaf {own}", "germplasmDbId": own},
            ),
            "variants": lambda: (markers, rows.variant_row),
            "calls": lambda: (list(product(enumerate(held.names), markers)), single_call),
            "lists": lambda: (held.lists, dict),
            "crossingprojects": lambda: (held.projects, dict),
            "plannedcrosses": lambda: (held.crosses, dict),
        }[call]()

    def _page(self, call, query):
        (items, as_row), how = self._listed(call, query), self.habits.pagination
        size = min(int(query.get("pageSize", 10)), self.habits.page_size)
        page = int(query.get("pageToken", "t0")[1:] if how == "token" else query.get("page", 0))
        reply = _reply(
            {"data": list(map(as_row, items if how == "none" else items[page * size : (page + 1) * size]))}
        )
        pages = -(-len(items) // size)
        said = {"currentPage": page, "pageSize": size, "totalCount": len(items), "totalPages": pages}
        if how in ("given", "token", "null"):
            by_token = how == "token" or call in ("variants", "calls")
            token = {"nextPageToken": f"t{page + 1}" if page + 1 < pages else ""} if by_token else {}
            reply["metadata"]["pagination"] = None if how == "null" else said | token
        return reply

    def _search(self, asked, call, search_id=None):
        if search_id is None and self.habits.search:
            self._searches[search_id := f"q{id(asked)}"] = [asked.body, None]
            return self.habits.search, _reply({"searchResultsDbId": search_id})
        if search_id and len(self._searches[search_id]) > 1:
            self._searches[search_id].pop()
            return 202, _reply({"searchResultsDbId": search_id})
        body = self._searches[search_id][0] if search_id else asked.body
        if call == "allelematrix":
            return 200, self._matrix([(each["page"], each["pageSize"]) for each in body["pagination"]])
        filters = {name[:-1]: value[0] for name, value in body.items() if isinstance(value, list)}
        return 200, self._page(call, body | filters | asked.query)

    def _matrix(self, paged):
        spans, pagination = [], []
        for name, (page, size), total in zip(
            ("VARIANTS", "CALLSETS"), paged, self.held.doses.shape, strict=True
        ):
            page, size = int(page), min(int(size), self.habits.page_size)
            spans.append(slice(page * size, (page + 1) * size))
            pagination.append(
                {
                    "dimension": name,
                    "page": page,
                    "pageSize": size,
                    "totalCount": total,
                    "totalPages": -(-total // size),
                }
            )
        cells = (_COLLAPSED if self.habits.collapses else _GENOTYPES)[self.held.doses[*spans]].tolist()
        return _reply(
            {
                "pagination": pagination,
                "variantSetDbIds": ["chip"],
                "variantDbIds": [f"m{at}" for at in range(len(self.held.doses))[spans[0]]],
                "callSetDbIds": [f"c-{own}" for own in list(self.held.names)[spans[1]]],
                "dataMatrices": [{"dataMatrixAbbreviation": "GT", "dataType": "string", "dataMatrix": cells}],
            }
            | {"sepPhased": "|", "sepUnphased": "/", "unknownString": "."}
        )

    def _add(self, call, said):
        held = self.held
        kept, key = {
            "lists": (held.lists, "listDbId"),
            "crossingprojects": (held.projects, "crossingProjectDbId"),
            "plannedcrosses": (held.crosses, "plannedCrossDbId"),
        }[call]
        if call == "lists":
            if self.habits.refuses_repeated_name and any(
                each["listName"] == said["listName"] for each in kept
            ):
                raise Refusal(409, "A list of that name exists")
            if not set(said["data"]) <= set(
                held.names.values() if self.habits.lists_take == "names" else held.names
            ):
                raise Refusal(400, "Some items are unknown")
        kept.append({key: str(len(kept) + 1)} | said)
        return kept[-1]


def _reply(result):
    return {"metadata": {"status": [], "datafiles": []}, "result": result}


class _Http(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, address):
        with suppress(OSError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        call = unquote(url.path.removeprefix(f"{self.owner.habits.crop}/brapi/v2/"))
        content = json.loads(body) if self.headers.get("Content-Type") == "application/json" else body
        self.asked = Asked(self.command, call, dict(parse_qsl(url.query)), content, dict(self.headers))
        self.owner.serve(self.asked, self)

    do_POST = do_GET

    def send(self, status, content, headers=(), cut=False):
        body = (
            json.dumps(content).encode()
            if isinstance(content, dict)
            else content.encode()
            if isinstance(content, str)
            else content
        )
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

    def cut(self):
        """Carries the request out, and breaks off in the middle of the reply."""
        self.send(*self.owner.answer(self.asked), cut=True)

    def hang(self):
        self.owner.stopped.wait(60)
        self.close_connection = True

    def log_message(self, *_):
        pass
