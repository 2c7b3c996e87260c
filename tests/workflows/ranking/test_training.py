"""What a model is given beside the traits, and what it is kept from."""

import numpy as np
import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.problem import Answer
from storage.formats.contents import Hints
from storage.queries.selections import Decision
from tests.databases import on_sqlite
from workflows.catalogue.cohorts import find_cohort
from workflows.ranking import ranking
from workflows.ranking.training import decided_inputs
from workflows.selections import faults, log

pytestmark = on_sqlite

SIZE = 80
KEPT = np.arange(SIZE) % 5 == 0


def season(year, **columns):
    rng = np.random.default_rng(year)
    names = [f"L{year}-{number:02}" for number in range(SIZE)]
    usual = {"line": names, "cohort": year, "selected": KEPT * 1, "yield": rng.normal(KEPT, 1).round(2)}
    return pd.DataFrame(usual | columns)


@pytest.fixture
def store(upload):
    def as_file(table, name="lines", text=(), **options):
        hints = Hints(roles=dict.fromkeys(text, "text"))
        return upload(f"{name}.csv", table.to_csv(index=False), hints=hints, **options)

    return as_file


def problem_of(workspace, year):
    return decided_inputs(workspace, find_cohort(workspace, str(year)))[0].problem


def texts(problem, cohort=None):
    codes = (cohort or problem.candidates).categories
    return {
        column.name: [column.levels[code] if code >= 0 else None for code in codes[:, at]]
        for at, column in enumerate(problem.text_columns)
    }


def test_texts_that_repeat_teach_across_years_and_spellings_but_ids_do_not(store, empty):
    gene, colour = np.resize(["RR", "Rr", "rr"], SIZE), np.resize(["Red", "white", "white", "white"], SIZE)
    store(season(2021, Gene=gene, colour=np.char.upper(colour)), "first")
    store(season(2022, gene=gene, colour=colour, packet=[f"P-{n}x" for n in range(SIZE)]))
    problem = problem_of(empty, 2022)
    assert texts(problem).keys() == {"gene", "colour"}
    assert texts(problem)["gene"] == gene.tolist()
    np.testing.assert_array_equal(problem.history[0].cohort.categories, problem.candidates.categories)


def test_a_call_of_absent_is_a_level_and_a_missing_call_is_none(store, empty):
    store(season(2022, Sr2=np.resize(["+", "-", "NA"], SIZE), awns=np.resize(["long", "none", "-"], SIZE)))
    found = {name: cells[:3] for name, cells in texts(problem_of(empty, 2022)).items()}
    assert found == {"Sr2": ["+", "-", None], "awns": ["long", "none", None]}


def test_a_remark_is_set_against_no_remark_and_one_that_gives_the_verdict_is_dropped(store, empty):
    notes = np.resize(["", "lodged", "", "discard, thin", "", "", "", "", "", ""], SIZE)
    store(season(2022, notes=notes))
    assert texts(problem_of(empty, 2022)) == {"Note": ["lodged" if n == "lodged" else "" for n in notes]}


@pytest.mark.parametrize(
    "cells",
    [
        np.where(KEPT, np.resize(["hard", "soft", "soft"], SIZE), ""),
        np.where(KEPT, "stage 2", "stage 1"),
        np.where(KEPT ^ (np.arange(SIZE) == 1), "AYT", "none"),
        np.where(KEPT, "", np.resize(["tall", "late", "sick"], SIZE)),
        np.where(KEPT, "advance", np.resize(["", "", "discard"], SIZE)),
        np.where(KEPT, np.resize(["hard", "soft", "soft"], SIZE), np.where(np.arange(SIZE) < 4, "hard", "")),
        np.where(KEPT | (np.arange(SIZE) < 6), np.resize(["hard", "soft", "soft"], SIZE), "Not tested"),
        np.where(KEPT | (np.arange(SIZE) % 3 == 0), "done", ""),
        np.where(np.arange(SIZE) % 10 == 0, "done", ""),
    ],
)
def test_text_written_after_the_decisions_teaches_nothing(store, empty, cells):
    store(season(2022, extra=cells), text=["extra"])
    assert problem_of(empty, 2022).text_columns == ()


def test_a_mark_that_only_kept_lines_have_is_dropped_from_among_other_remarks(store, empty):
    notes = np.where(np.arange(SIZE) % 10 == 0, "to stage 2", np.resize(["", "lodged", "", ""], SIZE))
    store(season(2022, notes=notes))
    assert set(texts(problem_of(empty, 2022))["Note"]) == {"", "lodged"}


def test_a_gene_that_every_kept_line_has_still_teaches(store, empty):
    gene = np.where(KEPT | (np.arange(SIZE) % 2 == 1), "R", "S")
    store(season(2022, Fhb1=gene), text=["Fhb1"])
    assert texts(problem_of(empty, 2022)) == {"Fhb1": gene.tolist()}


CARRIERS = np.where(KEPT, np.arange(SIZE) % 4 > 0, np.arange(SIZE) % 7 == 0)


@pytest.mark.parametrize("marks", [["+"], ["Lr34", "Rht-B1b"]])
def test_a_gene_written_for_its_carriers_alone_counts_if_rejected_lines_carry_it_too(store, empty, marks):
    gene = np.where(CARRIERS, np.resize(marks, SIZE), "")
    store(season(2021, genes=gene), "first")
    store(season(2022, genes=gene))
    problem = problem_of(empty, 2022)
    assert texts(problem) == texts(problem, problem.history[0].cohort) == {"genes": gene.tolist()}


def test_a_gene_that_most_undecided_lines_carry_is_set_against_its_blanks(store, empty, work):
    gene = np.where(CARRIERS, "", "+")
    store(season(2022, Sr2=gene).drop(columns="selected"))
    assert texts(work(empty, "2022").inputs().problem) == {"Sr2": gene.tolist()}


def test_a_gene_written_as_1_for_its_carriers_is_0_for_the_rest(store, empty):
    store(season(2022, Fhb1=np.where(CARRIERS, "1", ""), baked=np.where(KEPT | CARRIERS, "1", "")))
    values = problem_of(empty, 2022).candidates.values
    assert values[:, 0].tolist() == CARRIERS.tolist()
    assert not (values[:, 1] == 0).any()


def test_numbers_that_restate_the_decisions_teach_nothing_but_a_sharp_rule_does(store, empty):
    numbers = np.arange(SIZE)
    afterwards = {
        "a_years": np.where(KEPT, 2 + numbers % 7, 1),
        "b_seed": np.where(KEPT, numbers + 10.5, 0),
        "c_plots": np.where(KEPT, numbers + 12, 2 + numbers % 3),
        "d_reached": np.where(numbers % 10 == 0, 2, 1),
    }
    store(season(2022, **afterwards, protein=10 + KEPT + numbers / SIZE))
    assert np.isfinite(problem_of(empty, 2022).candidates.scores).any(axis=0).tolist() == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("filler", ["unknown", "?/?", "bulk"])
def test_a_word_in_the_place_of_the_dropped_lines_pedigree_is_no_family(store, empty, filler):
    store(season(2022, pedigree=np.where(KEPT, np.resize(["A/B", "A/C"], SIZE), filler)))
    problem = problem_of(empty, 2022)
    assert (problem.family_names, problem.ancestor_names, problem.text_columns) == ((), (), ())


def test_numbers_and_parents_of_the_kept_lines_alone_teach_nothing_from_the_decisions_own_sheet(store, empty):
    only = {"loaf": np.arange(SIZE) + 0.5, "female": np.resize(["A", "B"], SIZE), "male": "C"}
    table = season(2022, years_grown=KEPT + 1, **only)
    table.loc[~KEPT, list(only)] = None
    store(table)
    problem = problem_of(empty, 2022)
    assert np.isfinite(problem.candidates.scores).sum(axis=0).tolist() == [0, 0, SIZE]
    assert (problem.family_names, problem.ancestor_names) == ((), ())
    assert not problem.candidates.failed.any()


def test_a_gap_is_a_failure_only_where_the_line_was_grown_to_be_measured(store, empty):
    numbers = np.arange(SIZE) + 0.5
    table = season(2022, height=numbers, oil_gebv=numbers, taste=np.where(numbers < 20, numbers, np.nan))
    table.loc[[1, 2], ["yield", "oil_gebv"]] = None
    table.loc[2, ["height", "taste"]] = None
    store(table)
    store(season(2022, protein=numbers)[["line", "cohort", "protein"]][10:], "laboratory")
    assert np.argwhere(problem_of(empty, 2022).candidates.failed).tolist() == [[1, 4]]


def test_text_that_came_after_a_decision_does_not_train_it(sheet, work, upload):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    upload(
        "genes.csv",
        "line,cohort,gene\n" + "".join(f"{a},2024,{b}\n" for a, b in zip("ABCDEF", "ppqqpq", strict=True)),
    )
    mine.mark("B", "reject")
    assert mine.inputs().problem.text_columns == ()
    mine.mark("A", "reject")
    assert texts(mine.inputs().problem)["gene"] == list("ppqqpq")


def test_parents_and_grandparents_come_with_the_verdicts_known_before_the_cohort(store, empty):
    store(season(2020, female="Old", male="Older"), "first")
    store(season(2022, female=np.resize(["L2020-00", "l2020 01"], SIZE), male="L2023-00"))
    store(season(2023, female="Late", male="Later"), "later")
    problem = problem_of(empty, 2022)
    named = [
        [(*problem.ancestor_names, None)[code] for code in row] for row in problem.candidates.ancestors[:2]
    ]
    assert named == [[each, "L2023-00", "Old", "Older", None, None] for each in ("L2020-00", "L2020-01")]
    assert problem.candidates.ancestor_verdicts[:2].tolist() == [[1, 0, 0, 0, 0, 0], [-1, 0, 0, 0, 0, 0]]
    assert not problem.history[0].cohort.ancestor_verdicts.any()


def test_lines_bring_their_results_and_tags_from_the_last_stage(store, empty, work):
    first = season(2021).drop(columns="selected")
    store(first, "first", stage="PYT")
    kept, mine = first[KEPT], work(empty, "2021")
    mine.decide("accept", *kept["line"][:4], tags=["reserve"])
    mine.decide("accept", *kept["line"][4:])
    mine.finish()
    store(pd.DataFrame({"line": [*kept["line"], "New"], "cohort": 2022, "oil": range(17)}), stage="AYT")
    problem = work(empty, "2022").inputs().problem
    scores = (kept["yield"] - first["yield"].mean()) / first["yield"].std(ddof=0)
    assert problem.earlier_names == ("yield",)
    np.testing.assert_allclose(problem.candidates.earlier[:, 0], [*scores, np.nan])
    assert list(texts(problem).values()) == [["yes"] * 4 + ["no"] * 12 + [None]]


def test_the_trait_at_fault_reaches_the_model_now_and_as_history(sheet, work, upload, moved):
    mine = work(sheet, "2024")
    mine.mark("C", "reject")
    learner = ranking.learner_for(sheet, mine.state)
    mine.mark("C", reason="rust")
    assert learner.answers(mine.state) == ((), (Answer(2, False, 0),))
    log.undo(sheet, mine.selection)
    assert learner.answers(mine.state) == ((), (Answer(2, False),))
    mine.mark("C", reason="Yield")
    mine.finish()
    upload("next.csv", "line,cohort,oil,rust,yield\nG,2025,1,2,3\nH,2025,2,1,4\n")
    assert work(moved(sheet), "2025").inputs().problem.history[0].answers == (Answer(2, False, 2),)


def test_a_trait_named_like_a_mishap_is_a_reason_of_merit(sheet, work, upload):
    upload("more.csv", "line,cohort,seed count\nA,2024,1\nB,2024,2\n")
    mine = work(sheet, "2024")
    mine.mark("A", "reject", reason="seed count")
    assert mine.of("A").answer is False


@pytest.mark.parametrize(
    ("decision", "trait", "message"),
    [
        (Decision(1, "accept"), "rust", "Only a rejection"),
        (Decision(1, "reject", "No seed"), "rust", "in the note"),
        (Decision(1, "reject"), "smell", "Its traits are: yield, rust"),
    ],
)
def test_a_trait_that_cannot_be_at_fault_is_refused(sheet, work, decision, trait, message):
    with pytest.raises(UserError, match=message):
        faults.blaming(sheet, work(sheet, "2024").cohort, decision, trait)


def test_the_breeders_weights_reach_the_model_without_ending_the_round(sheet, work):
    mine = work(sheet, "2024")
    mine.mark("A", "accept")
    assert mine.inputs().problem.weights is None
    mine.change(weights={"yield": -2})
    assert mine.inputs().problem.weights.tolist() == [0, -2]
    assert mine.state.rounds.number == 1
