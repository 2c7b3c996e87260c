"""Whatever is imported and then removed, in any order, leaves what the remaining imports alone would give."""

from dataclasses import astuple
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.errors import UserError
from tests.databases import on_sqlite
from tests.estimates import write_estimates
from tests.workflows.importing.reading import cohort, history
from workflows.catalogue.cohorts import list_cohorts
from workflows.catalogue.marker_years import file_years
from workflows.catalogue.pedigree import load_pedigree
from workflows.catalogue.quality import list_samples, screened_positions
from workflows.catalogue.traits import list_traits
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.importing.inventory import list_imports
from workflows.importing.job import Options
from workflows.importing.removal import remove_import

SPELLINGS = [("AB-1", "ab 1", "Ab_1"), ("AB-2", "ab 2"), ("C-29", "C-92"), ("Jasper", "JASPER"), ("D-5",)]
HEADINGS = [("Yield", "yield", "Ertrag"), ("Yield GEBV",), ("Rust (1-9)", "rust"), ("Height", "Hoehe")]
COHORTS = ["2023", "2024", "Spring 2025", "spring 2025"]
MAPPINGS = {"Ertrag": "Yield", "Hoehe": "Height"}
_numbers = count(1)


def some_of(kinds, least=1):
    chosen = st.lists(st.sampled_from(kinds), min_size=least, unique=True)
    return chosen.flatmap(lambda kinds: st.tuples(*map(st.sampled_from, kinds)))


def perhaps(values):
    return st.none() | st.sampled_from(values)


STEPS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["lines"] * 4 + ["plots"] * 2 + ["markers", "map", "prediction"]),
        "names": some_of(SPELLINGS, 3),
        "headings": some_of(HEADINGS),
        "cohort": st.sampled_from(COHORTS),
        "stage": perhaps(["PYT", "pyt", "AYT"]),
        "year": perhaps([2020, 2021]),
        "family": perhaps(["Alba/Corin", "F2"]),
        "direction": perhaps([-1, 0]),
        "extra": perhaps(["is_check", "selected", "class"]),
        "told": st.booleans(),
    }
)


def table(step, number):
    """Every file has values of its own, so that none is passed over as a repeat."""
    names, headings = step["names"], step["headings"]
    if step["kind"] == "markers":
        calls = ([name, *((at * number + m) // 2 % 3 for m in range(30))] for at, name in enumerate(names, 1))
        return [["line", *(f"snp{number % 2}{m}" for m in range(30))], *calls]
    if step["kind"] == "map":
        return [["marker", "chromosome", "cM"], *([f"snp1{m}", "1A", m + number / 4] for m in range(30))]
    if step["kind"] == "plots":
        fixed, rows = ["env", "year", "rep"], [(name, "Hill", 2023, rep) for name in names for rep in (1, 2)]
    else:
        fixed, rows = ["cohort"], [(name, step["cohort"]) for name in names]
    extra = {"family": [step["family"]] * len(rows)} if step["family"] else {}
    if step["extra"] and step["kind"] == "lines":
        cells = [f"class {number}"] * len(rows) if step["extra"] == "class" else [1] + [0] * len(rows)
        extra[step["extra"]] = cells
    return [["line", *fixed, *extra, *headings]] + [
        [*row, *(cells[at] for cells in extra.values()), *(number + at / 8 + h for h in range(len(headings)))]
        for at, row in enumerate(rows)
    ]


def take(workspace, step, number, folder):
    if step["kind"] == "prediction":
        values = {name: number + at / 8 for at, name in enumerate(step["predicted"])}
        if not set(values) <= set(cohort(workspace, step["cohort"]).names):
            raise UserError("A prediction is of the lines that its cohort had.")
        return write_estimates(workspace, step["cohort"], step["headings"][0], values, last_year=2023)
    path = folder / f"file {number}.csv"
    path.write_text("\n".join(",".join(map(str, row)) for row in table(step, number)))
    options = {"names": {"C-92": "C-29"} if step["told"] and step["kind"] != "map" else {}}
    if step["kind"] in ("lines", "plots"):
        options["traits"] = {h: MAPPINGS[h] for h in step["headings"] if h in MAPPINGS and step["told"]}
        options["directions"] = {} if step["direction"] is None else {step["headings"][0]: step["direction"]}
    if step["kind"] == "lines":
        options |= {"stage": step["stage"], "year": step["year"]}
    return run.import_files(workspace, [path], Options(**options))[0]


def state(workspace):
    """All that the programme holds, without its ids."""
    pedigree, plots = load_pedigree(workspace), trial_data(workspace)
    names = {line: name for name, line in pedigree.line_ids.items()}
    found = {
        "lines": sorted(names.values()),
        "parents": pedigree.parents,
        "traits": [(*astuple(trait)[1:], sorted(held)) for trait, held in list_traits(workspace).items()],
        "trials": [astuple(trial)[1:] for trial in plots.trials.values()],
        "plots": sorted(
            (names[plot.line_id], plot.env, plot.rep, sorted(values.dropna().items()))
            for plot, (_, values) in zip(plots.layout.itertuples(), plots.values.iterrows(), strict=True)
        ),
        "samples": [[(s.name, s.line) for s in samples] for samples in list_samples(workspace).values()],
        "marker years": [(panel.file_name, year) for panel, year in file_years(workspace).items()],
        "positions": str(astuple(screened_positions(workspace))),
    }
    for info in list_cohorts(workspace):
        data = cohort(workspace, info.name)
        found[info.name] = {
            "place": (info.year, info.stage),
            "entries": list(zip(data.names, data.origins, data.is_check, data.attributes, strict=True)),
            "columns": [
                (each.name, each.basis, each.direction, each in data.traits) for each in data.columns
            ],
            "values": str(data.stored_values.tolist()),
            "history": history(workspace, info.name),
        }
    return found


@on_sqlite
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(STEPS, min_size=3, max_size=6), order=st.randoms(use_true_random=False))
def test_removing_imports_leaves_what_the_others_alone_would_give(database, tmp_path, steps, order):
    def programme():
        return ensure_programme(database, LocalOwner(), f"Programme {next(_numbers)}")

    workspace, stored = programme(), {}
    for number, step in enumerate(steps, 1):
        try:
            if step["kind"] == "prediction":
                step["predicted"] = cohort(workspace, step["cohort"]).names[:2]
            if take(workspace, step, number, tmp_path).stored:
                stored[list_imports(workspace)[-1].id] = step, number
        except UserError:
            continue
    for gone in order.sample(list(stored), len(stored)):
        remove_import(workspace, gone, confirmed=True)
        del stored[gone]
        alone = programme()
        try:
            for step, number in stored.values():
                take(alone, step, number, tmp_path)
        except UserError:
            # Such as a match to a line that only the removed file had, which leaves nothing to compare.
            continue
        assert state(workspace) == state(alone)


@pytest.fixture(autouse=True)
def without_backups(monkeypatch):
    """Each removal would first copy the programmes of all the examples before it."""
    monkeypatch.setattr("storage.database.Database.back_up", lambda *_: None)
