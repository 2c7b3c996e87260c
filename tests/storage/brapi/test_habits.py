"""Whatever a server's habits, the same records come out."""

import json

import numpy as np
import pytest

from recommender.errors import UserError
from storage.brapi import germplasm, markers, matrices, studies
from storage.brapi.genotypes import read_genotypes
from storage.brapi.plots import read_plots
from storage.formats.contents import Hints
from tests import brapi_spec
from tests.brapi import client_of, fetched_from
from tests.brapi_data import simulate_holdings
from tests.brapi_server import PASSWORD, USER, USUAL
from workflows.importing.pulling.fetching import browse


def without(*calls, plus=()):
    return (*(call for call in USUAL if call not in calls), *plus)


SEARCHED = ("observationunits", "observations", "callsets", "samples", "variants", "allelematrix")
BREEDBASE = without(
    "allelematrix", "samples", plus=["variantsets/{id}/calls", "variantsets/{id}/callsets", "samples"]
)
WITHIN_THE_SPECIFICATION = {
    "plain": {},
    "small pages": {"page_size": 7},
    "no pagination": {"pagination": "missing", "page_size": 10},
    "everything at once": {"pagination": "none"},
    "filters ignored": {"ignores_filters": True, "page_size": 25},
    "pedigree strings": {"calls": without("pedigree"), "pedigree_strings": True},
    "a pedigree a line": {"calls": without("pedigree", plus=["germplasm/{id}/pedigree"])},
    "no list of calls": {
        "calls": without(
            "serverinfo", "pedigree", "allelematrix", plus=["germplasm/{id}/pedigree", "search/allelematrix"]
        )
    },
    "values within plots": {"calls": without("observations")},
    "no marker sets": {"calls": without("variantsets")},
    "collapsed homozygotes": {"collapses": True},
    "doses": {"calls": BREEDBASE, "page_size": 100},
    **{
        f"searches with {status}": {
            "calls": without(*SEARCHED, plus=[f"search/{c}" for c in SEARCHED]),
            "search": status,
            "page_size": 20,
        }
        for status in (0, 200, 202)
    },
}
BEYOND_IT = {
    "null pagination": {"pagination": "null", "page_size": 10},
    "page tokens": {"pagination": "token", "page_size": 10},
    "Breedbase": {
        "calls": (*BREEDBASE, "search/observations"),
        "name": "breeDBase",
        "page_size": 10,
        "lower_case": True,
        "pedigree_strings": True,
    },
}


def small():
    held = simulate_holdings(lines=12, studies=2, markers=21)
    held.plots.insert(3, held.plots[2] | {"id": "u900", "level": "plant", "values": [("yield", "99", None)]})
    return held


@pytest.mark.parametrize("name", [*WITHIN_THE_SPECIFICATION, *BEYOND_IT])
def test_every_habit_gives_the_records_that_the_server_holds(brapi, name):
    server = brapi(held := small(), **(WITHIN_THE_SPECIFICATION | BEYOND_IT)[name])
    fetched = fetched_from(server)
    table, dropped = read_plots(fetched.plots, Hints(), {})
    plots = [plot for plot in held.plots if plot["level"] == "plot"]
    assert table.lines == [held.names[plot["line"]] for plot in plots]
    assert table.checks == [plot["check"] for plot in plots]
    for role in ("rep", "block"):
        assert table.labels[role] == [str(plot[role]) for plot in plots]
    for role in ("row", "col"):
        assert table.numbers[role].tolist() == [plot[role] for plot in plots]
    for at, trait in enumerate(["yield", "height"]):
        assert table.traits[trait].tolist() == [float(plot["values"][at][1]) for plot in plots]
    for at, role in enumerate(["female_parent", "male_parent"]):
        assert table.origins[role] == [held.parents[plot["line"]][at] or "" for plot in plots]
    assert [(each.name, each.location, each.year) for each in table.trials.values()] == [
        *held.studies.values()
    ]
    assert {each.name: each.unit for each in table.layout.columns} == {"yield": "t/ha", "height": "cm"}
    assert dropped == ["Left out as plants, which are not plots: s0-u900 (1 of them with values)."]
    assert not table.questions

    found = read_genotypes(*fetched.panels, Hints())
    assert (found.lines, found.markers) == ([*held.names.values()], [f"snp{at}" for at in range(21)])
    assert np.array_equal(found.calls, np.array([0, 120, 240, 255])[held.doses.T])
    assert found.positions.chromosomes[:2] == ["chr1", "chr2"]
    assert server.most_at_once <= 8
    if name == "Breedbase":
        assert not [each for each in server.asked if each.call.startswith(("search", "pedigree"))]
    if name in WITHIN_THE_SPECIFICATION:
        kinds = {
            (asked.method, asked.call.split("/")[:2][-1][:4], status): (asked, status, reply)
            for asked, status, reply in server.sent
        }
        kinds |= {
            asked.call: (asked, status, reply)
            for asked, status, reply in server.sent
            if "/" not in asked.call
        }
        assert [problem for each in kinds.values() for problem in brapi_spec.problems(*each)] == []


def test_the_specification_finds_fault_with_a_wrong_reply(brapi):
    server = brapi(small(), lower_case=True)
    fetched_from(server, ["s0"], ())
    units = next(each for each in server.sent if each[0].call == "observationunits")
    assert "'check' is not one of" in " ".join(brapi_spec.problems(*units))


def test_a_server_that_ignores_filters_is_asked_once_and_gives_only_the_chosen(brapi):
    server = brapi(simulate_holdings(studies=4), ignores_filters=True)
    data = fetched_from(server, ["s2", "s1"], ()).plots
    assert {study for study, _ in data.units} == {"s1", "s2"}
    assert (len(data.units), len(data.values)) == (96, 192)
    assert sum(each.call == "observations" for each in server.asked) == 1


def test_a_server_with_only_studies_plots_and_values_is_enough(brapi):
    fetched = fetched_from(brapi(small(), calls=("studies", "observationunits", "observations")))
    table, _ = read_plots(fetched.plots, Hints(), {})
    assert (len(table.lines), list(table.traits), fetched.panels) == (48, ["yield", "height"], [])
    assert [each.year for each in table.trials.values()] == [2023, 2024]


@pytest.mark.parametrize("crop", ["", "/wheat"])
def test_a_password_gets_a_token_and_another_when_that_runs_out(brapi, crop):
    server = brapi(small(), crop=crop, page_size=10)

    def expire(handler):
        server.token = "secret-token-2"
        handler.send(401, "Expired")

    server.fail("observations", expire, page=2)
    assert len(fetched_from(server, user=USER, password=PASSWORD).plots.values) == 97
    assert sum(asked.call.endswith("token") for asked, *_ in server.sent) == 2
    with pytest.raises(UserError, match="did not accept that user name and password"):
        fetched_from(server, user=USER, password="wrong")


def test_browsing_shows_studies_in_and_outside_trials(brapi):
    with client_of(brapi(small())) as client:
        found = browse(client)
    assert [(each.id, each.programme, each.folder, each.year) for each in found.studies] == [
        ("s0", "", "", 2023),
        ("s1", "Wheat", "Winter wheat", 2024),
    ]
    assert [(each.id, each.samples, each.markers) for each in found.marker_sets] == [("chip", 12, 21)]


@pytest.mark.parametrize(
    ("cells", "holds", "doses", "ploidy"),
    [
        (["0", "1", "1", "."], "GT", [0, 240, 240, 255], 2),
        (["0", "1", "2", "NA"], "", [0, 120, 240, 255], 2),
        (["0", "1", "0/1", "0/."], "", [0, 240, 120, 255], 2),
        (["0", "1", "4", "2.5"], "DS", [0, 60, 240, 150], 4),
        (["0/0/0/1", "1/1/1/1", "0", "./././."], "GT", [60, 240, 0, 255], 4),
        (["A/A", "A/G", "A/A", "N/N"], "", [0, 120, 0, 255], 2),
    ],
)
def test_calls_are_read_in_every_spelling(cells, holds, doses, ploidy):
    distinct = ["", *dict.fromkeys(cells)]
    ids = np.array([[distinct.index(cell) for cell in cells]], np.uint16)
    grid = matrices.CallGrid({"m": ""}, dict.fromkeys("abcd", ""), ids, distinct, holds)
    data = markers.MarkerData(
        "", markers.MarkerSet("1", "Chip"), list("abcd"), [markers.Variant("m", "m")], grid
    )
    found = read_genotypes(data, Hints())
    assert (found.calls[:, 0].tolist(), found.ploidy) == (doses, ploidy)


def test_values_raise_the_questions_that_a_file_would(brapi):
    held = small()
    held.plots[0]["values"] = [("yield", "dead", None), ("height", "-999", None), ("note", "lodged", None)]
    held.plots[1]["values"] += [("height", "50", None), ("height", "NA", None)]
    held.names["g5"] = "BLANK"
    data = fetched_from(brapi(held), marker_sets=()).plots
    table, _ = read_plots(data, Hints(), {})
    assert [each.text[:30] for each in table.questions] == [
        'Is "BLANK" the name of a line?',
        'Variable "yield" has cells tha',
        'Plots have several values of "',
    ]
    assert '"dead" in plot s0-u0' in table.questions[1].text
    hints = Hints()
    for question in table.questions:
        hints = hints.plus(question.answers[0].hints)
    table, dropped = read_plots(data, hints, {})
    assert not table.questions
    assert "BLANK" not in table.lines
    assert np.isnan([table.traits["yield"][0], table.traits["height"][0]]).all()
    assert 'Variables left out for having no numbers: "note".' in dropped


def test_breedbase_s_own_replies_are_read_rightly(brapi, shared):
    said = {
        each["get"]: each["reply"]
        for each in json.loads((shared / "brapi" / "breedbase_replies.json").read_bytes())
    }
    server = brapi()

    def rows_of(request):
        result = said[request]["result"]
        return result.get("data", [result])

    # They are first pages of longer lists, which are served here as the whole.
    lists = {
        "studies": rows_of("/studies/?pageSize=3"),
        "observationunits": rows_of("/observationunits"),
        "observations": said["/observationunits/41284"]["result"]["observations"],
        "variables": rows_of("/variables?pageSize=2"),
        "germplasm": rows_of("/germplasm?pageSize=3") + rows_of("/germplasm/41281"),
        "variantsets": rows_of("/variantsets/142p1"),
        "variantsets/142p1/callsets": rows_of("/variantsets/140p1/callsets"),
        "variantsets/142p1/calls": rows_of("/variantsets/142p1/calls"),
    }

    def replay(asked, handler):
        whole = {"metadata": {"pagination": {"totalPages": 1}}, "result": {"data": lists.get(asked.call)}}
        handler.send(
            *(200, said["/serverinfo"])
            if asked.call == "serverinfo"
            else (200, whole)
            if asked.call in lists
            else (404, "")
        )
        return True

    server.faults.append(replay)
    fetched = fetched_from(server, ["165"], ["142p1"])
    table, _ = read_plots(fetched.plots, Hints(), {})
    assert fetched.plots.studies == [
        studies.ServerStudy(
            "165",
            "CASS_6Genotypes_Sampling_2015",
            "test",
            "test",
            "test_location",
            2017,
            "Preliminary Yield Trial",
            "RCBD",
        )
    ]
    first = [table.labels[role][0] for role in ("outside_id", "rep", "block", "plot")]
    assert (table.lines[0], first, table.origins["female_parent"][0]) == (
        "IITA-TMS-IBA980581",
        ["41284", "1", "1", "103"],
        "",
    )
    written = {each["observationVariableName"]: float(each["value"]) for each in lists["observations"]}
    assert {trait: values[0] for trait, values in table.traits.items()} == written
    assert len(written) == 12
    assert not table.questions
    found = read_genotypes(*fetched.panels, Hints())
    calls = lists["variantsets/142p1/calls"]
    assert (found.lines, found.markers) == (["UG120001"], [each["variantName"] for each in calls])
    assert found.calls[0].tolist() == [120 * int(each["genotype"]["values"]) for each in calls]
    parents = germplasm.read_accession(said["/germplasm/38876/pedigree"]["result"])
    assert (parents.female, parents.male) == ("test_accession4", "test_accession5")


def test_levels_and_coordinates_are_read_by_what_they_say_they_are():
    def read(x_type, y_type, **levels):
        position = {"positionCoordinateX": "3", "positionCoordinateXType": x_type}
        position |= {"positionCoordinateY": 5, "positionCoordinateYType": y_type}
        position["observationLevelRelationships"] = [
            {"levelName": name.replace("_", "-"), "levelCode": code} for name, code in levels.items()
        ]
        unit = studies.read_unit({"observationUnitPosition": position})
        return unit.rep, unit.block, unit.row, unit.col

    assert read("GRID_ROW", "GRID_COL", REPLICATE="2") == ("2", "", "3", "5")
    assert read(None, None, block="1", sub_block="4") == ("1", "4", "5", "3")
    assert read("LONGITUDE", "LATITUDE", block=7) == ("", "7", "", "")
