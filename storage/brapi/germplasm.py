"""Fetching lines' names and parents, by whichever of three ways the server has."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from storage.brapi import paging
from storage.brapi.client import Client, segment
from storage.brapi.replies import Json, RefusedError, objects, text
from storage.formats import words
from storage.formats.pedigrees import parents_in


class Accession(NamedTuple):
    id: str
    name: str = ""
    family: str = ""
    female: str = ""
    male: str = ""
    settled: bool = False
    """Whether the server has said who the parents are, or that it does not know them."""


def fetch_lines(client: Client, studies: Sequence[str], ids: Collection[str]) -> dict[str, Accession]:
    """Those of `ids` that the server describes."""
    found: dict[str, Accession] = {}

    def learn(said: Accession) -> None:
        old = found.get(said.id, said)
        if said.id in ids:
            found[said.id] = (said if said.settled or not old.settled else old)._replace(
                name=said.name or old.name
            )

    def listed(call: str, **more: str) -> None:
        # These rows name no study, so only the lines that are still unheard of show whether to ask on.
        unheard = set(ids)
        for some in (studies[:1], studies[1:]):
            for rows in client.each(
                lambda study: paging.rows_if_offered(client, call, read_accession, studyDbId=study, **more),
                some,
            ):
                for each in rows or ():
                    learn(each)
                    unheard.discard(each.id)
            if not unheard or (len(unheard) == len(ids) and not client.offers(call)):
                return

    def pedigree(own: str) -> dict[str, Accession]:
        row = paging.record(client, f"germplasm/{segment(own)}/pedigree")
        return {own: read_accession(row)._replace(id=own)} if row else {}

    listed("germplasm")
    # Breedbase lists /pedigree, but answers it for one line at a time.
    described = f"{text(client.info, 'serverName')} {text(client.info, 'documentationURL')}".lower()
    if "breedbase" not in described and "solgenomics" not in described:
        try:
            listed("pedigree", includeParents="true", includeProgeny="false", includeSiblings="false")
        except RefusedError as error:
            if error.status != 400:
                raise
    if client.offers("germplasm/{id}/pedigree") is not False:
        unsettled = sorted(own for own in ids if not found.get(own, Accession(own)).settled)
        for each in paging.one_by_one(client, pedigree, unsettled).values():
            learn(each)
    return found


def read_accession(row: Json) -> Accession:
    """From a germplasm record or a pedigree's."""
    written = text(row, "pedigreeString") or text(row, "pedigree")
    parents = [
        (text(each, "parentType").upper(), text(each, "germplasmName")) for each in objects(row, "parents")
    ]
    family, settled = text(row, "familyCode"), True
    if any(name for _, name in parents):
        ordered = [name for _, name in sorted(parents, key=lambda each: each[0] == "MALE")]
        alone = {"MALE": ["", ordered[0]], "SELF": ordered * 2}.get(parents[0][0], [ordered[0], ""])
        female, male = ordered[:2] if len(ordered) > 1 else alone
    elif written.count("/") == 1 and not all(map(_known, written.split("/"))):
        female, male = written.split("/")
    elif crossed := parents_in(written):
        # With further slashes, a parent's own name may have one.
        (female, male), settled = crossed, written.count("/") <= 1
    else:
        female, male, settled = "", "", "parents" in row and not written
        family = family or written
    name = text(row, "germplasmName") or text(row, "defaultDisplayName")
    return Accession(text(row, "germplasmDbId"), name, _known(family), _known(female), _known(male), settled)


def _known(name: str) -> str:
    name = name.strip()
    return "" if words.is_missing(name) or name.lower() == "unknown" else name
