"""What the columns of a plots table are, by their headers."""

import re
from collections.abc import Mapping, Sequence

from recommender.errors import UserError
from storage.formats import words
from storage.formats.contents import Hints

ONTOLOGY = re.compile(r"\s*\|\s*[A-Za-z][\w.]*:\w+")
"""Breedbase writes a trait as `name|CO_334:0000092`."""

# Each list runs from the surest header to the least sure.
DESIGN = {
    "env": words.listed(
        """env environment envname environmentname envid envcode studyname siteyear locyear locationyear
        umwelt environnement ambiente studydbid"""
    ),
    "year": words.listed("year studyyear trialyear harvestyear yr season jahr annee ano"),
    "location": words.listed(
        "location locationname fieldlocation loc site sitename ort standort lieu localidad"
    ),
    "trial": words.listed(
        "trial trialname trialid trialinstance study experiment expt versuch essai ensayo test"
    ),
    "set": words.listed("set setname setno"),
    "rep": words.listed(
        """rep replicate replication repno repnumber replicatenumber repetition wdh wiederholung repeticion"""
    ),
    "block": words.listed("block blockno blocknumber blk iblock incompleteblock subblock bloc bloque"),
    "name": words.listed("observationunitname plotname plotid observationunitdbid obsunitid uniqueid"),
    "plot": words.listed("plot plotno plotnumber plotnum plotnr parzelle parcelle parcela"),
    "row": words.listed("row rownumber rowno fieldrow fieldmaprange reihe fila range"),
    "col": words.listed(
        """col column colnumber columnnumber colno fieldcol fieldcolumn fieldmapcolumn spalte columna pass
        range"""
    ),
}
LONG_FORM = {
    "trait_name": words.listed("trait traitname observationvariablename variable merkmal caractere"),
    "value": words.listed("value traitvalue observationvalue pheno phenotype wert valeur valor"),
}
_OTHERS = {
    "time": words.listed("timestamp observationtimestamp datetime obsdate date datum fecha"),
    "sample": words.listed("subsample"),
    "stage": words.listed("stage trialstage breedingstage selectionstage"),
    "design": words.listed("studydesign design trialdesign"),
    "female_parent": ("hybridparent1",),
    "male_parent": ("hybridparent2",),
}
OUTSIDE_IDS = {
    "line": ("germplasmdbid", "gid"),
    "trial": ("studydbid",),
    "plot": ("observationunitdbid",),
    "trait": ("observationvariabledbid",),
}
OF_LINES = ("line", "family", "female_parent", "male_parent", "check", "trait", "ignore")
"""The roles that are guessed as in a table of lines."""
ROLES = (*OF_LINES, *DESIGN, *LONG_FORM, "time", "sample", "stage", "design", "outside_id")
_SHARED = ("trait", "ignore", "outside_id")
"""Any other role belongs to one column."""
_NO_MEASURE = re.compile(
    r"plot(?:area|size|width|length).*|fieldsize|lat(?:itude)?|long?(?:itude)?|.*dbid|tray.*|plantnumber|range"
    r"|date(?:planted|harvested|sown)|(?:planting|sowing|harvest)date|number|column1|unnamed0"
)
_OF_FIELD_BOOK = re.compile(r"number|person|location2|geocoordinates|attached\w+|devicename")


def is_field_book(headers: Sequence[str]) -> bool:
    return all(words.find(headers, [key]) for key in ("trait", "value", "timestamp"))


def chosen_roles(headers: Sequence[str], hints: Hints, label: str) -> dict[str, str]:
    """The roles that the breeder gave, by the headers as the file spells them."""
    roles: dict[str, str] = {}
    for header, said in words.by_header(hints.roles, headers, label, hints.lenient).items():
        # Plots keep no text.
        role = "ignore" if said in ("text", "note") else said
        if role not in ROLES:
            raise UserError(f'"{role}" is not a role for a column of plots. Choose from {", ".join(ROLES)}.')
        if role not in _SHARED and (other := next((h for h in roles if roles[h] == role), None)):
            raise UserError(f'Only one column can be the {role}, not both "{other}" and "{header}".')
        roles[header] = role
    return roles


def assign(headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The role of each column that was `chosen`, or that its header settles."""
    roles = dict(chosen)
    if is_field_book(headers):
        for header in headers:
            if _OF_FIELD_BOOK.fullmatch(key := words.key(header)):
                roles.setdefault(header, "sample" if key == "number" else "ignore")
    free = [header for header in headers if header not in roles]
    long_form = any(role in roles.values() for role in LONG_FORM) or all(
        words.find(free, keys) for keys in LONG_FORM.values()
    )
    for role, keys in (DESIGN | _OTHERS | (LONG_FORM if long_form else {})).items():
        if role not in roles.values() and (found := words.find((h for h in headers if h not in roles), keys)):
            roles[found] = role
    ids = {found: "outside_id" for keys in OUTSIDE_IDS.values() if (found := words.find(headers, keys))}
    return {header: "ignore" for header in headers if _NO_MEASURE.fullmatch(words.key(header))} | ids | roles


def short_name(trait: str) -> str:
    """A trait's name without its ontology's code."""
    return ONTOLOGY.sub("", trait) or trait
