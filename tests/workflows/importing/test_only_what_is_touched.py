"""An import looks only at the earlier ones that it can touch, and gives what looking at all of them would."""

from itertools import count

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.errors import UserError
from storage.queries import plots, trials
from tests.databases import on_sqlite
from tests.fields import csv, field
from workflows.catalogue.spelling import KnownNames, loose, match
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.importing.plots import replay
from workflows.importing.reading import read_drafts

_numbers = count()
FILES = st.fixed_dictionaries(
    {
        "seed": st.sampled_from([1, 2]),
        "site": st.sampled_from(["Hill", "Vale", "Hill (2)", "Hill_2024"]),
        "year": st.sampled_from([2024, 2025]),
        "named for": st.sampled_from(["", "2024", "2025"]),
        "columns": st.sampled_from(
            ["location year", "location year", "location", "env", "env year", "year", ""]
        ),
        "traits": st.sampled_from(["yield", "height", "height yield"]),
    }
)


def derived(connection, workspace):
    listed = plots.read_listed_plots(connection, workspace.programme.id).rows[["plot_id", "trial_id"]]
    return listed.to_numpy().tolist(), set(trials.list_trials(connection, workspace.programme.id))


@on_sqlite
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(files=st.lists(FILES, min_size=3, max_size=5))
def test_deriving_all_plots_again_changes_nothing(database, tmp_path, files):
    workspace = ensure_programme(database, LocalOwner(), f"Programme {next(_numbers)}")
    for each in files:
        table = field(each["seed"], [each["site"]]).assign(env=each["site"], year=each["year"])
        path = tmp_path / f"harvest {each['named for']}.csv"
        path.write_text(csv(table, f"line {each['columns']} rep plot {each['traits']}"))
        try:
            run.store(workspace, read_drafts(workspace, [path]))
        except UserError:
            continue
        with workspace.rehearse() as connection:
            before = derived(connection, workspace)
            replay(connection, workspace.programme.id)
            assert derived(connection, workspace) == before


def test_other_seasons_plots_are_not_read(upload, monkeypatch):
    for year in (2022, 2023):
        upload(f"{year}.csv", csv(field(year, ["Hill"]).assign(year=year)))
    read, sizes = plots.read_listed_plots, []
    monkeypatch.setattr(plots, "read_listed_plots", lambda *given: sizes.append(read(*given)) or sizes[-1])
    upload("next.csv", csv(field(1, ["Hill"])))
    upload("again.csv", csv(field(2022, ["Hill"]).assign(year=2022), "line location year rep yield"))
    assert [len(each.rows) for each in sizes] == [16, 32]


@on_sqlite
def test_a_marker_file_meets_the_oldest_file_that_has_one_of_its_lines(upload):
    def markers(number, *more):
        names = [*(f"L{number}-{at}" for at in range(30)), *more]
        doses = 2 * (np.random.default_rng(number).random((len(names), 60)) < np.linspace(0.1, 0.4, 60))
        rows = [
            ["line", *(f"snp{at}" for at in range(60))],
            *([n, *d] for n, d in zip(names, doses, strict=True)),
        ]
        return upload(f"{number}.csv", "\n".join(",".join(map(str, row)) for row in rows))

    for number in range(10):
        markers(number)
    report = markers(10, "L0-7")
    assert any("8 of the 10 other marker files" in each for each in report.assumed)
    assert any("L0-7" in each and "disagree too much" in each for each in report.warnings)


@settings(max_examples=200)
@given(st.lists(st.text("aAß1\uff12 -_+\né\u0301", max_size=4), max_size=12))
def test_the_quick_look_at_known_names_misses_no_match(known):
    names = {loose(name).upper() for name in known[::2]} | {f"{name}." for name in known[1::2]}
    assert match(names, set(known)) == match(names, KnownNames(known))
