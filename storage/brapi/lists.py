"""Lists of lines and planned crosses on a server: finding, adding and reading them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from storage.brapi import paging
from storage.brapi.client import Client, segment
from storage.brapi.replies import Json, ServerError, count, objects, part, text, texts


class NamedLine(NamedTuple):
    name: str
    """As the server spells it."""
    id: str = ""


class ServerCross(NamedTuple):
    name: str
    female: NamedLine
    male: NamedLine


def find_lists(client: Client, name: str) -> list[str] | None:
    """The ids of those of that name. None where the server does not show its lists."""
    found = paging.rows_if_offered(
        client, "lists", lambda row: (text(row, "listName"), text(row, "listDbId")), listName=name
    )
    return None if found is None else [own for called, own in found if called == name]


def read_list(client: Client, list_id: str) -> list[str] | None:
    """None if the server has no such list."""
    call = f"lists/{segment(list_id)}"
    if not (found := paging.record(client, call)):
        return None
    items = texts(found, "data")
    # The specification lets a server page a list's items.
    for page in range(1, paging.MOST_UNCOUNTED_PAGES):
        if len(items) >= (count(found, "listSize") or 0):
            break
        more = texts(part(client.get(call, page=page), "result"), "data")
        if set(more) <= set(items):
            break
        items += more
    return items


def add_list(client: Client, name: str, description: str, items: Sequence[str]) -> str | None:
    """Returns its id, if the server tells it."""
    said = {"listName": name, "listDescription": description, "listType": "germplasm", "listSize": len(items)}
    result = part(
        client.post("lists", [said | {"listSource": "Breeder's Eye", "data": list(items)}]), "result"
    )
    made = (row for row in (*objects(result, "data"), result) if text(row, "listName") in ("", name))
    return next(filter(None, (text(row, "listDbId") for row in made)), None)


def find_lines(client: Client, names: Sequence[str]) -> dict[str, str] | None:
    """The id of each name that the server has exactly once. None where it does not show its lines."""

    def ask(name: str) -> list[NamedLine] | None:
        return paging.rows_if_offered(
            client,
            "germplasm",
            lambda row: NamedLine(text(row, "germplasmName"), text(row, "germplasmDbId")),
            germplasmName=name,
        )

    if (found := ask(names[0]) if names else []) is None:
        return None
    # A server that ignores the filter has sent every line by now.
    if len({each.name for each in found}) < 2:
        found += [line for lines in client.each(ask, names[1:]) for line in lines or ()]
    wanted = set(names)
    lines = {each for each in found if each.name in wanted}
    times = Counter(each.name for each in lines)
    return {each.name: each.id for each in lines if times[each.name] == 1}


def read_crosses(client: Client, project_id: str) -> list[ServerCross]:
    def read(row: Json) -> tuple[str, ServerCross]:
        parents = sorted(
            (part(row, "parent1"), part(row, "parent2")), key=lambda each: text(each, "parentType") == "MALE"
        )
        female, male = (
            NamedLine(text(each, "germplasmName"), text(each, "germplasmDbId")) for each in parents
        )
        return text(row, "crossingProjectDbId"), ServerCross(text(row, "plannedCrossName"), female, male)

    found = paging.rows(client, "plannedcrosses", read, "plannedCrossDbId", crossingProjectDbId=project_id)
    return [cross for project, cross in found if project in ("", project_id) or not project_id]


def takes_crosses(client: Client) -> bool:
    if client.offers("plannedcrosses") is False:
        return False
    return paging.rows_if_offered(client, "plannedcrosses", lambda _: None) is not None


def ensure_project(client: Client, name: str) -> str:
    """The id of the crossing project of that name, which is made if it is new. "" where there are none."""

    def read(row: Json) -> tuple[str, str]:
        return text(row, "crossingProjectName"), text(row, "crossingProjectDbId")

    def find() -> dict[str, str] | None:
        found = paging.rows_if_offered(client, "crossingprojects", read, crossingProjectName=name)
        return None if found is None else dict(found)

    if (known := find()) is None:
        return ""
    if name not in known:
        client.post("crossingprojects", [{"crossingProjectName": name}])
        known = find() or {}
    if name not in known:
        raise ServerError(f"{client.host} did not make the crossing project {name}. No cross was sent.")
    return known[name]


def add_crosses(client: Client, project: str, project_id: str, crosses: Sequence[ServerCross]) -> None:
    def parent(line: NamedLine, role: str) -> Json:
        return {"germplasmName": line.name, "parentType": role} | (
            {"germplasmDbId": line.id} if line.id else {}
        )

    common = {"crossingProjectName": project, "crossType": "BIPARENTAL", "status": "TODO"}
    common |= {"crossingProjectDbId": project_id} if project_id else {}
    client.post(
        "plannedcrosses",
        [
            common
            | {
                "plannedCrossName": each.name,
                "parent1": parent(each.female, "FEMALE"),
                "parent2": parent(each.male, "MALE"),
            }
            for each in crosses
        ],
    )
