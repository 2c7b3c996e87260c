from copy import deepcopy

import numpy as np
import pytest

from recommender.errors import UserError
from storage.brapi.access import Access
from storage.formats.contents import Hints
from storage.queries import people
from storage.queries.trials import plot_count
from tests.brapi import pull
from tests.brapi_data import simulate_holdings
from tests.databases import on_sqlite
from workflows.catalogue.markers import genotyped_lines, screen_markers
from workflows.catalogue.pedigree import load_pedigree
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import LocalOwner, NotAllowedError
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.importing.pulling import servers
from workflows.importing.pulling.fetching import earlier_pulls
from workflows.trials.screening import TrialChanges, change_trials


@pytest.fixture
def server(brapi):
    return brapi(simulate_holdings(lines=12, studies=2, markers=20))


def yields(workspace):
    held = trial_data(workspace)
    return dict(zip(held.layout["name"], held.measured["yield"].fillna(-1), strict=True))


def on_server(server):
    values = {
        f"{p['study']}-{p['id']}": {trait: value for trait, value, _ in p["values"]}
        for p in server.held.plots
    }
    return {name: float(own.get("yield", -1)) for name, own in values.items()}


def calls(workspace):
    return screen_markers(workspace, genotyped_lines(workspace)).calls


def test_pulling_again_shows_changes_doubles_nothing_and_can_be_removed(empty, server, moved):
    pull(empty, server)
    first, first_calls, ids = deepcopy(server.held), calls(empty), trial_data(empty).layout.index
    change_trials(empty, "yield", TrialChanges(leave_out_plots=[ids[5]]))
    server.held.plots.reverse()
    assert [each.stored for each in pull(empty, server)] == [False, False]

    plots = server.held.plots
    plots[-1]["values"][0] = ("yield", "12.5", None)
    del plots[-2]["values"][0], plots[-3]
    plots.append(plots[-1] | {"id": "u99", "row": 40})
    server.held.doses[0, :2] = (server.held.doses[0, :2] + 1) % 3
    of_plots, of_markers = pull(empty, server)
    said = "\n".join(of_plots.changed)
    for words in ("1 plot added", "1 plot gone", "yield: 1 value changed", "to 12.5", "yield: 1 value gone"):
        assert words in said
    assert "Unchanged since the last pull: Yield trial 1 2024." in of_plots.dropped
    assert "2 calls changed." in of_markers.changed
    assert yields(empty) == yields(moved(empty)) == on_server(server)
    assert np.count_nonzero(calls(empty) != first_calls) == 2
    assert trial_data(empty).left_out["yield"].loc[lambda flags: flags].index.tolist() == [ids[5]]
    with empty.read() as connection:
        assert plot_count(connection, empty.programme.id) == len(plots)

    for each in list_imports(empty)[2:]:
        removal.remove_import(empty, each.id, confirmed=True)
    changed, server.held = server.held, first
    assert yields(empty) == on_server(server)
    assert np.array_equal(calls(empty), first_calls)

    # There and back again, and then without the first pull.
    for server.held in (changed, first):
        assert all(each.stored for each in pull(empty, server))
        assert yields(empty) == on_server(server)
    removal.remove_import(empty, list_imports(empty)[0].id, confirmed=True)
    assert earlier_pulls(empty)[server.url][0].studies == ["s0"]
    assert yields(empty) == {
        name: value for name, value in on_server(server).items() if name.startswith("s0")
    }


@on_sqlite
def test_answers_names_and_renamed_things_outlast_a_further_pull(empty, server):
    held = server.held
    held.plots[0]["values"][0] = ("yield", "dead", None)
    with pytest.raises(UserError, match=r'--cell "2 studies from 127.0.0.1:yield:\*=missing"'):
        pull(empty, server)
    assert list_imports(empty) == []
    pull(
        empty,
        server,
        hints=Hints(cells={"yield:*": "missing"}, envs={"Yield trial 1 2024": "Ours"}),
        checks=["WW-0005"],
    )
    assert not any(each.stored for each in pull(empty, server))

    before = trial_data(empty)
    held.names["g4"], held.studies["s0"] = "Released", ("Renamed 2023", "Site 0", 2023)
    pull(empty, server)
    after = trial_data(empty)
    assert {own: each.name for own, each in after.trials.items()} == dict(
        zip(before.trials, ["Renamed 2023", "Ours"], strict=True)
    )
    assert after.layout[["line_id", "is_check"]].equals(before.layout[["line_id", "is_check"]])
    assert set(genotyped_lines(empty)) == set(after.layout["line_id"])


@on_sqlite
@pytest.mark.parametrize("together", [True, False])
def test_two_studies_of_one_name_stay_two_trials(empty, server, together):
    server.held.studies = dict.fromkeys(["s0", "s1"], ("PYT", "Site", 2024))
    for studies in [["s0", "s1"]] if together else [["s0"], ["s1"]]:
        pull(empty, server, studies, ())
    assert (len(trial_data(empty).trials), yields(empty)) == (2, on_server(server))
    assert not pull(empty, server, ["s1", "s0"], ())[0].stored


@on_sqlite
def test_a_pull_joins_the_same_plots_from_a_file_and_markers_from_a_second_server(
    empty, server, brapi, tmp_path, upload
):
    upload("field.csv", server.held.write_files(tmp_path)[0].read_text())
    pull(empty, server, marker_sets=())
    assert yields(empty) == on_server(server)
    genotypes = brapi(server.held)
    genotypes.token = "another"
    assert pull(empty, genotypes, [], ["chip"])[0].matched == [
        "12 of 12 sample names are lines in your tables."
    ]


def test_text_stays_text(empty, server):
    server.held.names["g3"] = "=1+1 <b>*x*</b>\x00\ud800\x1b';--"
    pull(empty, server)
    assert "=1+1 <b>*x*</b> ';--" in genotyped_lines(empty).values()


def test_only_an_administrator_adds_an_address(empty, server):
    database, access = empty.database, Access(server.url)
    with database.write() as connection:
        ana, ben = (people.add_person(connection, name, name, admin=name == "ana") for name in ("ana", "ben"))
    for refused in (
        lambda: servers.add_address(database, ben, server.url),
        lambda: servers.connect(database, ben, access),
    ):
        with pytest.raises(NotAllowedError):
            refused()
    servers.add_address(database, ana, server.url + "/")
    servers.connect(database, ben, access).close()
    with pytest.raises(NotAllowedError):
        servers.remove_address(database, ben, server.url)
    servers.remove_address(database, LocalOwner(), server.url)
    assert (servers.list_addresses(database), server.asked) == ([], [])


def test_a_parent_deleted_on_the_server_goes_unless_a_file_gave_it(empty, server, upload):
    upload("pedigree.csv", "line,female,male\nWW-0006,Ours,Theirs\n")
    with pytest.raises(UserError) as asked:
        pull(empty, server, marker_sets=())
    assert str(asked.value).count("Which lines does this pull mean?") == 1
    pull(empty, server, marker_sets=(), hints=Hints(reused="same"))
    first = load_pedigree(empty).parents
    server.held.parents |= dict.fromkeys(["g5", "g6"], (None, None))
    [report] = pull(empty, server, marker_sets=())
    assert f"WW-0005 from {' × '.join(first['WW-0005'])} to unknown × unknown" in " ".join(report.changed)
    others = {line: own for line, own in first.items() if line != "WW-0005"}
    assert load_pedigree(empty).parents == others | {"WW-0006": ("Ours", "Theirs")}
    removal.remove_import(empty, list_imports(empty)[-1].id, confirmed=True)
    assert load_pedigree(empty).parents == first


@on_sqlite
def test_a_numbered_line_whose_parents_are_corrected_stays_one_line(empty, server):
    server.held.names["g5"], server.held.studies["s0"] = "1005", ("First 2023", "Site 0", 2023)
    pull(empty, server, marker_sets=())
    before = trial_data(empty).layout["line_id"]
    server.held.parents["g5"] = ("Other", "Another")
    pull(empty, server, marker_sets=())
    assert trial_data(empty).layout["line_id"].equals(before)
    assert load_pedigree(empty).parents["1005"] == ("Other", "Another")


@on_sqlite
def test_a_pull_is_not_reported_as_a_file(empty, server):
    for plot in server.held.plots:
        plot["values"][1] = ("height", "tall", None)
    said = repr([each.sections for each in pull(empty, server)]).lower()
    assert 'variables left out for having no numbers: "height"' in said
    assert "file" not in said
