"""What import-linter cannot check of the layout."""

import ast
from collections import defaultdict

from tests.needs import ROOT

SOURCE = ("breeders_eye", "pages", "workflows", "storage", "recommender")


def test_no_two_types_share_a_name():
    places = defaultdict(list)
    for path in (path for folder in SOURCE for path in (ROOT / folder).rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            for name in _type_defined(node):
                places[name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert len(places) > 100
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def _type_defined(node):
    if isinstance(node, ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
        name = getattr(node.targets[0], "id", "")
        if name.lstrip("_")[:1].isupper() and not name.isupper():
            yield name


def test_every_download_says_whose_it_is():
    """With sign-in, the guard refuses one that does not."""
    plain = [
        path.name for path in (ROOT / "pages").rglob("*.py") if b".download_button(" in path.read_bytes()
    ]
    assert plain == ["downloads.py"], "use pages.components.downloads.button"
