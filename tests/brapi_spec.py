"""Holds requests and replies to the BrAPI specification, which is read from the shared data."""

import re
import tarfile
from functools import cache

import jsonschema
import yaml

from tests.needs import shared_data


def problems(asked, status, reply):
    """What the specification has against one exchange."""
    paths = _specification()["paths"]
    path = min(
        (each for each in paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", each), f"/{asked.call}")), key=len
    )
    operation = paths[path][asked.method.lower()]
    known = {_resolved(each)["name"] for each in operation.get("parameters", ())}
    # The specification pages neither of these, but servers do.
    found = [f"{path} has no parameter {name}" for name in asked.query.keys() - known - {"page", "pageSize"}]
    # A search may give its id with 200 as well.
    answer = operation["responses"]["202" if "searchResultsDbId" in reply["result"] else str(status)]
    for part, content in ((answer, reply), (operation.get("requestBody"), asked.body)):
        if part:
            schema = _resolved(part)["content"]["application/json"]["schema"]
            validator = jsonschema.Draft4Validator(schema | {"components": _specification()["components"]})
            found += [f"{path}: {error.message[:200]}" for error in validator.iter_errors(content)]
    return found


def _resolved(part):
    if "$ref" not in part:
        return part
    *_, kind, name = part["$ref"].split("/")
    return _specification()["components"][kind][name]


@cache
def _specification():
    """Its many files as one document."""
    whole = {"paths": {}, "components": {}}
    with tarfile.open(shared_data() / "brapi" / "spec-2.1.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".yaml"):
                said = yaml.load(archive.extractfile(member), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
                for path, operations in (said.get("paths") or {}).items():
                    whole["paths"].setdefault(path, {}).update(operations)
                for kind, parts in (said.get("components") or {}).items():
                    whole["components"].setdefault(kind, {}).update(parts or {})
    # Its allele matrix requires a field "data" that it does not define.
    del whole["components"]["schemas"]["AlleleMatrix"]["required"]
    return whole
