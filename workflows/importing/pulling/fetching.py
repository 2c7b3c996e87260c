"""What a server has, what is wanted of it, and fetching that. Nothing here touches the programme."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from recommender.errors import UserError
from storage.brapi import markers, studies
from storage.brapi.client import Client
from storage.brapi.markers import MarkerData, MarkerSet
from storage.brapi.replies import RefusedError, ServerError
from storage.brapi.studies import ServerStudy, StudyData
from storage.formats.names import loose
from storage.formats.words import some
from storage.queries import pulls
from workflows.core.workspace import Workspace

_MOST_SETS_SEARCHED = 20


@dataclass(frozen=True)
class ServerContents:
    studies: list[ServerStudy]
    marker_sets: list[MarkerSet]


@dataclass(frozen=True)
class PullRequest:
    studies: Sequence[str] = ()
    marker_sets: Sequence[str] | None = None
    """Both by the server's ids. By default, the sets that are of these studies or hold any of their lines."""


@dataclass(eq=False)
class Fetched:
    plots: StudyData | None = None
    panels: list[MarkerData] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Sentences on marker sets that were not fetched."""


def browse(client: Client) -> ServerContents:
    found = studies.list_studies(client)
    found.sort(key=lambda each: (each.programme, -(each.year or 0), each.name))
    return ServerContents(found, markers.list_marker_sets(client))


def earlier_pulls(workspace: Workspace) -> dict[str, tuple[PullRequest, datetime]]:
    """By address, what pulls all of it again, and when something last came from there."""
    with workspace.read() as connection:
        parts = pulls.read_pulls(connection, workspace.programme.id)

    def ids(address: str, kind: str) -> list[str]:
        return [each.outside_id for each in parts if (each.address, each.kind) == (address, kind)]

    last = {each.address: each.made_at for each in parts}
    return {own: (PullRequest(ids(own, "plots"), ids(own, "markers")), at) for own, at in last.items()}


def fetch(client: Client, request: PullRequest) -> Fetched:
    ids = list(dict.fromkeys(request.studies))
    fetched = Fetched(studies.fetch_studies(client, ids) if ids else None)
    if request.marker_sets is not None and not request.marker_sets:
        return fetched
    if request.marker_sets is None:
        try:
            _fetch_related(client, markers.list_marker_sets(client), fetched)
        except ServerError as error:
            if isinstance(error, RefusedError) and error.status == 401:
                raise
            raise ServerError(f"{error}\nThe studies can be pulled without markers (--no-markers).") from None
        # In Breedbase a genotyping project is a study without plots.
        if fetched.plots and fetched.panels and not fetched.plots.units:
            fetched.plots = None
        return fetched
    offered = {each.id: each for each in markers.list_marker_sets(client)}
    if unknown := [each for each in request.marker_sets if each not in offered]:
        raise UserError(
            f"{client.host} has no marker set {some(unknown)}. It has: {_listed(list(offered.values()))}."
        )
    for chosen in (offered[each] for each in dict.fromkeys(request.marker_sets)):
        fetched.panels.append(markers.fetch_markers(client, chosen, markers.fetch_samples(client, chosen)))
    return fetched


def _fetch_related(client: Client, offered: list[MarkerSet], fetched: Fetched) -> None:
    """In Breedbase a marker set belongs to a genotyping project, so only its lines tie it to a trial."""
    if fetched.plots is None:
        return
    pulled, others = {each.id for each in fetched.plots.studies}, []
    names = {unit.line for _, unit in fetched.plots.units} | {
        each.name for each in fetched.plots.lines.values()
    }
    lines = set(map(loose, names))
    for each in offered:
        own = not pulled.isdisjoint(each.studies)
        samples = markers.fetch_samples(client, each) if own or len(offered) <= _MOST_SETS_SEARCHED else None
        # A server that lists no call sets names its samples only with their calls.
        if samples is not None and (own or not samples or not lines.isdisjoint(map(loose, samples.values()))):
            panel = (
                markers.fetch_markers(client, each, samples)
                if each.samples != 0 and each.markers != 0
                else None
            )
            if panel and (own or not lines.isdisjoint(map(loose, panel.lines))):
                fetched.panels.append(panel)
                continue
        others.append(each)
    if others:
        why = "hold none of these lines" if len(offered) <= _MOST_SETS_SEARCHED else "are of other studies"
        fetched.passed_over.append(
            f"Not pulled, marker sets that {why}: {_listed(others)}. To get one, choose it (--marker-set ID)."
        )


def _listed(sets: list[MarkerSet]) -> str:
    return some((f"{each.id} ({each.name[:40]})" for each in sets), 12) or "none"
