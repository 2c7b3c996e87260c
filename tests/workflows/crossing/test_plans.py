"""From a selection to a plan of crosses and its crossing list."""

import csv
import io
import json
from collections import Counter
from itertools import combinations
from uuid import uuid4

import numpy as np
import openpyxl
import pytest
from scipy.stats import norm

from recommender.errors import UserError
from storage.queries.traits import Basis
from tests.estimates import write_estimates
from tests.seasons import uncached
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.crossing import planning, predictions, settings, whole_plan
from workflows.crossing.basis import basis
from workflows.crossing.goal import wanted_share
from workflows.crossing.screen import cross_screen
from workflows.exporting.crossing_list import CROSSING_EXPORTS
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.review.delivery import deliver
from workflows.selections import cross_log, log
from workflows.selections.cross_log import ParentPair
from workflows.selections.settings import Limit, Scale

# What is stored is tested on both kinds of database in test_cross_log.py.
pytestmark = pytest.mark.on("sqlite")

LINES = """line,cohort,is_check,female_parent,male_parent,yield,rust,Lr34,sex
A,2024,0,P,Q,12,1,R,f
B,2024,0,P,Q,11,5,S,f
C,2024,0,P,R,10,2,S,m
D,2024,0,S,T,9,7,R/S,m
E,2024,0,U,V,8,3,S,
F,2024,0,U,V,5,4,S,f
Std,2024,1,,,10,4,S,m
"""


@pytest.fixture
def work(empty, upload):
    upload("lines.csv", LINES, directions={"yield": 1, "rust": -1})
    work = Work(empty, "2024")
    work.decide("accept", "A", "B", "C", "D")
    work.mark("E", "accept", destination="parent")
    return work


def inputs(work, **changes):
    return planning.supposing(work.workspace, work.info, **changes)[0]


def planned(work, **changes):
    rows = whole_plan.plan_whole(work.workspace, work.info, changes).table.rows
    return sorted("".join(sorted(row[:2])) for row in rows)


def figure(found, name, female, male):
    return getattr(found.predictions.scores_of([ParentPair(female, male)]), name)[0]


def test_the_parents_are_the_accepted_lines_and_whatever_is_added(work, upload):
    upload("old.csv", "line,cohort,selected,yield\nOld,2023,1,7\nPoor,2023,0,2\n")
    assert inputs(work).pools.names == tuple("ABCDE")
    pools = inputs(work, cohorts=("2023",), checks=True, added=("F",), left_out=("B",)).pools
    assert pools.names == ("A", "C", "D", "E", "F", "Old", "Std")
    assert pools.sentence == (
        "The parents are 5 accepted lines of cohort 2024, 1 accepted line of cohort 2023, 1 check and "
        "1 other line, less 1 left out."
    )


def test_two_pools_give_only_females_by_males(work):
    found = inputs(work, male_text=("sex", "M"), males=("Std",))
    pairs = set(map(found.predictions.pair, range(found.predictions.among_parents)))
    assert pairs == {(female, male) for female in "AB" for male in ("C", "D", "Std")}
    assert found.pools.warnings == ("Without a value of sex, and so in neither pool: E.",)


def test_without_markers_the_means_are_the_parents_and_sibs_vary_least(work):
    found = inputs(work)
    assert figure(found, "mean", "A", "D").tolist() == [10.5, 4]
    assert [figure(found, "coancestry", "A", male) for male in "BCD"] == pytest.approx([0.5, 0.25, 0])
    assert (
        figure(found, "sd", "A", "B")[0] < figure(found, "sd", "A", "C")[0] < figure(found, "sd", "A", "D")[0]
    )
    assert "Without markers" in " ".join(basis(found.predictions))


def test_an_earlier_parent_is_brought_to_this_cohorts_level_by_the_checks(work, upload):
    upload("old.csv", "line,cohort,is_check,yield\nOld,2023,0,104\nStd,2023,1,101\n")
    found = inputs(work, added=("Old",))
    assert figure(found, "mean", "A", "Old")[0] == pytest.approx((12 + 13) / 2)


@pytest.mark.parametrize(
    "limit",
    [
        Limit("yield", 11),
        Limit("yield", 110, None, Scale.PERCENT, "Std"),
        Limit("yield", 1, None, Scale.DIFFERENCE, "Std"),
    ],
)
def test_a_limit_counts_in_the_traits_own_unit(work, limit):
    work.change(limits=(limit,))
    found = inputs(work)
    above = norm.sf(11, figure(found, "mean", "A", "D")[0], figure(found, "sd", "A", "D")[0])
    assert figure(found, "within_limits", "A", "D") == pytest.approx(above, abs=0.01)
    assert figure(found, "share_accepted", "A", "D") <= above + 0.01


def test_a_text_filter_is_a_required_gene(work):
    work.change(filters={"Lr34": ["R"]})
    found = inputs(work)
    assert [figure(found, "carriers", *pair) for pair in ("AB", "AD", "BD", "BC")] == [0.5, 0.75, 0.25, 0]
    assert planned(work, crosses=7) == ["AB", "AC", "AD", "AE", "BD", "CD", "DE"]
    with pytest.raises(UserError, match="10 pairs, of which 3 are unable to give Lr34 R"):
        planned(work, crosses=8)


@pytest.mark.parametrize(
    ("allowed", "shares"),
    [
        (["R"], {"R": 1, "S": 0, "H": 0.5, "Het": 0.5, "R/S": 0.5, "R/R": 1, "S/S": 0}),
        (["R", "H"], {"R": 1, "S": 0, "H": 0.5}),
        (["S"], {"S": 1, "H": 0}),
        (["A:A", "A:G"], {"A:A": 1, "A:G": 0.5, "G:G": 0}),
        (["RR"], {"RR": 1, "Rr": 0.5, "rr": 0}),
        (["MR", "R"], {"MR": 1, "R": 1, "MS": 0}),
        ([""], {"": 1, "lodged": 0}),
        (["Bread/Feed"], {"Bread/Feed": 1, "Feed": 0}),
    ],
)
def test_how_much_of_a_wanted_gene_a_text_stands_for(allowed, shares):
    assert {text: wanted_share(text, allowed, list(shares)) for text in shares} == shares


def test_crosses_already_made_are_left_out_in_either_direction(work, upload):
    upload("young.csv", "line,cohort,pedigree,yield\nY,2025,B/A,3\n")
    earlier = settings.start(work.workspace, work.info)
    cross_log.mark(work.workspace, earlier, [ParentPair("C", "A")], "accept")
    cross_log.mark(work.workspace, earlier, [ParentPair("A", "D")], "reject")
    log.finish(work.workspace, earlier)
    assert planned(work, crosses=8) == sorted(
        {"".join(pair) for pair in combinations("ABCDE", 2)} - {"AB", "AC"}
    )
    with pytest.raises(UserError, match="2 are already made"):
        planned(work, crosses=9)


def test_too_few_parents_and_a_cap_are_named(work):
    with pytest.raises(UserError, match="Too few parents: a cross needs two"):
        planned(work, crosses=1, left_out=tuple("BCDE"))
    with pytest.raises(UserError, match="pool of females is empty"):
        planned(work, crosses=1, males=tuple("ABCDE"))
    with pytest.raises(UserError, match="parent"):
        planned(work, crosses=3, max_per_parent=1)
    assert len(set("".join(planned(work, crosses=2, max_per_parent=1)))) == 4


def test_of_too_many_parents_a_plan_takes_the_best_and_the_table_of_pairs_refuses(work, monkeypatch):
    pools = inputs(work, added=("F",)).pools
    monkeypatch.setattr(predictions, "MOST_PAIRS", 4)
    found = inputs(work, added=("F",))
    assert found.pools.names == tuple("ABC")
    assert "the best 3 on your index" in found.pools.sentence
    assert planned(work, crosses=3, added=("F",)) == ["AB", "AC", "BC"]
    with pytest.raises(UserError, match="6 make 15 pairs"):
        predictions.predict_crosses(work.workspace, work.state, pools, None, every_pair=True)


@pytest.mark.parametrize(
    "asked", [{"crosses": 0}, {"crosses": 501}, {"max_per_parent": 0}, {"diversity": 11}, {"wanted": 0}]
)
def test_impossible_numbers_are_refused(asked):
    with pytest.raises(UserError, match=r"1 to 500|at least 1|from 0"):
        settings.PlanSettings(**asked)


class Desk:
    def __init__(self, work, **changes):
        self.workspace, self.plan = work.workspace, settings.start(work.workspace, work.info, **changes)

    @property
    def screen(self):
        return cross_screen(self.workspace, self.plan)

    @property
    def queue(self):
        return [tuple(each.split("\t")) for each in self.screen["queue"]]

    def send(self, kind="mark", **parts):
        message = {"id": uuid4().hex, "kind": kind, "seen": self.screen["seen"], **parts}
        assert deliver(self.workspace, self.plan, [message]).stored == [message["id"]]

    def decide(self, verdict, pair, **more):
        self.send(crosses=[list(pair)], verdict=verdict, **more)

    def export(self, suffix):
        return CROSSING_EXPORTS[suffix].content(self.workspace, self.plan)


def test_the_rest_is_planned_again_around_the_decisions(work):
    desk = Desk(work, crosses=4, max_per_parent=2)
    first, second, *rest = desk.queue
    desk.decide("accept", first)
    assert desk.queue == [second, *rest]
    desk.decide("reject", second, upcoming=list(rest[0]))
    assert len(desk.queue) == 3
    assert second not in desk.queue
    assert rest[0] in desk.queue
    before = desk.queue
    desk.decide("reject", rest[0])
    log.undo(work.workspace, desk.plan)
    assert desk.queue == before
    log.undo(work.workspace, desk.plan)
    assert desk.queue == [second, *rest]
    assert planned(work) == sorted("".join(pair) for pair in (first, second, *rest))


def test_own_crosses_take_their_places_and_say_what_speaks_against_them(work):
    desk = Desk(work, crosses=4, max_per_parent=2)
    for pair in (("Std", "A"), "BA", "AB"):
        desk.decide("accept", pair)
    (proposed,) = desk.queue
    assert "A" not in proposed
    assert desk.screen["lines"]["Std\tA"]["cautions"] == [
        "Std is not among the plan's parents",
        "A is over its cap of 2",
    ]
    assert "Its reciprocal is accepted" in desk.screen["lines"]["B\tA"]["cautions"]
    preview = cross_screen(work.workspace, desk.plan, [ParentPair("F", "C")])["lines"]["F\tC"]
    assert preview["figures"]["mean"] == [7.5, 3]


def test_a_plan_that_cannot_be_met_proposes_what_it_can(work):
    desk = Desk(work, crosses=10)
    desk.decide("reject", "DA")
    assert len(desk.queue) == 9
    assert "1 is rejected by you" in desk.screen["warning"]


def test_the_control_moves_from_gain_to_diversity(work):
    desk, uses = Desk(work, crosses=3), []
    for step in (0, 10):
        desk.send("planning", diversity=step)
        uses.append((len({name for pair in desk.queue for name in pair}), desk.screen["coancestry"]))
    assert uses[0][0] < uses[1][0]
    assert uses[0][1] > uses[1][1]
    assert desk.screen["mostGain"].endswith(f"coancestry {uses[0][1]:.3f}")
    desk.send("planning", diversity=0)
    assert not desk.screen["mostGain"]


def test_an_accepted_cross_outlives_its_parents(work, upload, moved):
    upload("old.csv", "line,cohort,yield\nOld,2023,7\n")
    desk = Desk(work, crosses=3, added=("Old",))
    desk.decide("accept", "AB", note="=1+1 <b>")
    desk.decide("accept", ("Old", "C"))
    work.mark("A", "reject")
    removal.remove_import(work.workspace, list_imports(work.workspace)[-1].id, confirmed=True)
    (proposed,) = desk.queue
    assert "A" not in proposed
    rows = list(csv.DictReader(io.StringIO(desk.export(".csv").decode("utf-8-sig"))))
    assert [
        [row[name] for name in ("family", "female", "male", "yield mean", "note", "caution")] for row in rows
    ] == [
        ["BE2025-001", "A", "B", "11.5", "'=1+1 <b>", "A is not among the plan's parents"],
        ["BE2025-002", "Old", "C", "", "", "Old is no longer in the programme"],
    ]
    book = openpyxl.load_workbook(io.BytesIO(desk.export(".xlsx")))
    assert [cell.value for cell in book["Crosses"][2]][:3] == ["BE2025-001", "A", "B"]
    assert b"=1+1 &lt;b&gt;" in desk.export(".html")
    copy = moved(work.workspace)
    assert cross_screen(copy, cross_log.list_plans(copy)[0])["lines"] == desk.screen["lines"]


def test_a_cross_is_not_warned_of_for_its_own_progeny(work, upload):
    desk = Desk(work, crosses=2)
    for pair in ("AC", "AD"):
        desk.decide("accept", pair)
    upload("progeny.csv", "line,cohort,family,yield\nY,2026,BE2025-001,3\nZ,2026,D x A,3\n")
    assert [each["cautions"] for each in desk.screen["lines"].values()] == [[], ["Already made"]]


@pytest.mark.parametrize(
    "lines",
    [
        "line,cohort,yield,Height\nA,2024,5,80\nB,2024,5,90\nC,2024,,\n",
        "line,cohort,is_check,yield,Height\nA,2024,0,5,\nB,2024,1,,80\nC,2024,0,6,\n",
        "line,cohort,pedigree,Zork\nA,2024,B/C,1\nB,2024,A/D,2\nC,2024,,4\n",
    ],
    ids=["a trait that does not vary", "a trait of a check alone", "own ancestor, no direction"],
)
def test_the_desk_and_the_list_are_drawn_however_little_there_is(empty, upload, lines):
    upload("lines.csv", lines)
    desk = Desk(Work(empty, "2024"), crosses=1)
    json.dumps(desk.screen, allow_nan=False)
    desk.decide("accept", desk.queue[0])
    assert all(map(desk.export, CROSSING_EXPORTS))


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("line,cohort,yield\nA,2024,5\n", "Too few parents"),
        ("line,cohort,yield\nA,2024,5\nB,2024,5\n", "No trait differs"),
        ("line,cohort,family\nA,2024,F\nB,2024,F\n", "no trait values"),
    ],
)
def test_a_cohort_that_cannot_be_planned_says_why(empty, upload, lines, why):
    upload("lines.csv", lines)
    with pytest.raises(UserError, match=why):
        planned(Work(empty, "2024"), crosses=1)


def test_values_from_plots_serve_as_well(work):
    write_estimates(work.workspace, "2024", "Height", dict(zip("ABCDEF", range(6), strict=True)), Basis.GEBV)
    found = inputs(work)
    assert figure(found, "mean", "A", "D").tolist() == [10.5, 4, 1.5]
    assert "uploaded values and GEBVs predicted from plots" in basis(found.predictions)[1]


def test_any_steps_leave_a_whole_plan_that_a_new_process_gives_too(work):
    desk, rng = Desk(work, crosses=4, max_per_parent=3, checks=True, added=("F",)), np.random.default_rng(0)
    for _ in range(25):
        screen, queue, step = desk.screen, desk.queue, rng.choice(["accept", "reject", "undo", "planning"])
        verdicts = {frozenset(each["pair"]): each["verdict"] for each in screen["lines"].values()}
        plan = [pair for pair, verdict in verdicts.items() if verdict != "reject"]
        assert len(plan) == len(queue) + list(verdicts.values()).count("accept") == 4
        assert max(Counter(name for pair in plan for name in pair).values()) <= 3
        if step == "planning":
            desk.send(step, diversity=int(rng.integers(11)))
        elif step != "undo" and queue:
            decided, *rest = (list(queue[at]) for at in rng.permutation(len(queue)))
            desk.decide(step, decided, upcoming=next(iter(rest), None))
        elif screen["steps"]:
            desk.send("undo", undoes=screen["steps"][-1]["id"])
    queue = desk.queue
    uncached(work.workspace)
    assert desk.queue == queue


def test_a_colleague_sees_the_same_plan(work):
    desk, ana = Desk(work, crosses=3), work.workspace.acting_as("Ana")
    Work(ana, "2024", "Hers").decide("accept", "E", "F")
    assert cross_screen(ana, desk.plan)["queue"] == desk.screen["queue"]


def test_accepting_a_whole_plan_is_refused_if_it_has_changed_meanwhile(work):
    whole = whole_plan.plan_whole(work.workspace, work.info, {"crosses": 2})
    Desk(work).decide("reject", whole.proposed[0])
    with pytest.raises(UserError, match="has just changed"):
        whole_plan.accept_whole(work.workspace, whole)
    assert cross_log.cohort_crosses(work.workspace, work.info.id) == []


def test_markers_give_the_spread_and_the_plan_follows_the_breeders_taste(filled, upload):
    info = find_cohort(filled, "2022")
    for unit, step, said in (("", 0, "there is no map"), ("bp", 10**6, "physical"), ("cM", 5, "genetic map")):
        if unit:
            rows = (f"SNP{at + 1:05},{at // 20 + 1},{(at % 20 + 1) * step}\n" for at in range(200))
            upload(f"{unit}.csv", f"marker,chromosome,{unit}\n" + "".join(rows))
        found, _ = planning.supposing(filled, info)
        assert said in " ".join(basis(found.predictions))
    cohort, scores = load_cohort(filled, info.id), found.predictions.scores
    index = cohort.values @ found.predictions.wanted.goal.weights
    kept = np.isin(cohort.names, found.pools.names)
    assert index[kept].mean() > index.mean() + index.std()
    assert np.corrcoef(scores.merit, scores.share_accepted)[0, 1] > 0.7
