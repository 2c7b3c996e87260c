from dataclasses import replace

import pandas as pd
import pytest

from recommender.errors import UserError
from recommender.evaluation.plans import EvaluationPlan
from workflows.catalogue.cohorts import find_cohort
from workflows.evaluation import evaluate as workflow


def evaluated(workspace, *cohorts, **choices):
    plan = EvaluationPlan(**{"models": ("bayes",), "repeats": 2} | choices)
    work = workflow.evaluate(workspace, plan, [find_cohort(workspace, name) for name in cohorts])
    return work.assemble([task() for task in work.tasks])


def table(years, lines=48):
    """The breeder keeps the top eighth for yield."""
    rows = (f"L{year}-{at},{year},{int(at >= lines * 7 / 8)},{at}" for year in years for at in range(lines))
    return "\n".join(["line,cohort,selected,yield", *rows])


def test_a_breeder_with_one_clear_rule_is_predicted_perfectly(empty, upload):
    upload("lines.csv", table(range(2018, 2022)))
    evaluation = evaluated(empty)
    assert evaluation.remarks[0].startswith("Tested on 2020, 2021,")
    assert evaluation.sentence.startswith(
        "You would have found 90% of your picks after seeing 12% of the lines."
    )
    assert evaluation.beats_chance
    swapped = evaluation.samples.replace({"model": {"bayes": "random", "random": "bayes"}})
    assert not replace(evaluation, samples=swapped).beats_chance
    assert replace(evaluation, samples=swapped).sentence.startswith("This is no better than a random order.")
    slight = evaluation.samples["value"].mask(evaluation.samples["measure"] == "auc", 0.6)
    assert "may be luck" in replace(evaluation, samples=evaluation.samples.assign(value=slight)).sentence
    for scheme in "AB":
        assert evaluation.mean("mcc", "bayes", study="forward", scheme=scheme) == 1
        assert evaluation.mean("precision", "random", scheme=scheme) == pytest.approx(1 / 8, abs=0.1)
    assert evaluation.mean("found_by_round", "bayes", round=1) == 1


def test_later_cohorts_change_nothing(filled, upload):
    before = evaluated(filled, "2022", studies=("forward",))
    names = [f"N{at}" for at in range(300)]
    upload(
        "later.csv",
        "\n".join(
            [
                "line,cohort,selected,grain_yield",
                *(f"{name},2030,{at % 2},{at}" for at, name in enumerate(names)),
            ]
        ),
    )
    pd.testing.assert_frame_equal(evaluated(filled, "2022", studies=("forward",)).samples, before.samples)


def test_an_evaluation_is_worked_out_once_until_its_plan_or_the_decisions_change(empty, upload):
    upload("lines.csv", table(range(2018, 2021)))
    first, plan = evaluated(empty), EvaluationPlan(("bayes",), repeats=2)
    assert not workflow.evaluate(empty, plan).tasks
    pd.testing.assert_frame_equal(evaluated(empty).samples, first.samples)
    assert workflow.evaluate(empty, replace(plan, seed=1)).tasks
    upload("later.csv", table([2021]))
    assert workflow.evaluate(empty, plan).tasks


def test_intervals_are_students_or_the_range_of_a_few_samples(filled):
    evaluation = evaluated(filled, studies=("forward",), repeats=5)
    chosen = "model == 'bayes' and measure == 'auc' and scheme == 'A'"
    values, (row,) = evaluation.samples.query(chosen)["value"], evaluation.summary.query(chosen).itertuples()
    assert (row.samples, row.mean) == (5, pytest.approx(values.mean()))
    assert row.low == pytest.approx(max(values.mean() - 2.776 * values.std() / 5**0.5, 0), abs=1e-3)
    assert evaluation.sentence.endswith("By chance it is 12.5%. Model: Bayesian probit.")
    (row,) = (
        replace(evaluation, samples=evaluation.samples.query("repeat < 3")).summary.query(chosen).itertuples()
    )
    assert [row.low, row.high] == sorted(values[:2])


def test_one_tiny_cohort_is_still_replayed(empty, upload):
    upload("lines.csv", table([2020], lines=8))
    evaluation = evaluated(empty)
    assert set(evaluation.summary["study"]) == {"fine-tuning"}
    assert not evaluation.beats_chance
    assert evaluation.sentence.startswith("Too few decisions to judge by: 1 accepted and 7 rejected")
    assert "2020 is left out of forward, training-size" in evaluation.remarks[1]


def test_what_cannot_be_evaluated_is_explained(empty, upload):
    with pytest.raises(UserError, match="Import past decisions"):
        evaluated(empty)
    upload("lines.csv", table([2020]))
    with pytest.raises(UserError, match="2020 has no usable markers"):
        evaluated(empty, predictors=("markers",))
    with pytest.raises(UserError, match="repeats must be between"):
        evaluated(empty, repeats=0)
    with pytest.raises(UserError, match="among forward, training-size, fine-tuning, not backward"):
        evaluated(empty, studies=("backward",))
