"""From a breeder's sheet and keys to the ranking, its reasons and what it says it has learnt."""

import numpy as np
import pandas as pd
import pytest

from recommender.evaluation.metrics import auc
from tests.databases import on_sqlite
from workflows.catalogue.cohorts import find_cohort
from workflows.evaluation.learnt import learnt
from workflows.evaluation.replaying import replay_cohort
from workflows.ranking import ranking
from workflows.ranking.insight import Insight

pytestmark = on_sqlite


@pytest.fixture
def lines():
    """Two cohorts of 150, decided at random."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"line": [f"L{at:03}" for at in range(300)], "cohort": np.repeat([2023, 2024], 150)})
    table[["yield", "height", "oil"]] = rng.normal(size=(300, 3)).round(2)
    return table.assign(gene=rng.choice(["Lr34", "none"], 300), selected=(rng.random(300) < 0.2) * 1)


def test_a_gene_that_the_breeder_wants_leads_the_ranking_the_reasons_and_the_insight(
    empty, upload, work, lines
):
    lines["selected"] = ((lines["gene"] == "Lr34") & (np.arange(300) % 2 == 0)).map(int).astype("Int64")
    lines.loc[lines["cohort"] == 2024, "selected"] = None
    upload("lines.csv", lines.to_csv(index=False))
    mine = work(empty, "2024")
    first = [name for name, *_ in mine.ranked()[:30]]
    assert set(lines.set_index("line")["gene"][first]) == {"Lr34"}
    learner = ranking.learner_for(empty, mine.state)
    why = Insight(mine.state, learner.rank(mine.state), learner).reasons[mine.entry(first[0])]
    assert why[0].text.startswith("gene is “Lr34”: ")
    strongest = learnt(empty, mine.info).influences[0]
    assert (strongest.name, strongest.preferred) == ("gene", "Lr34")


def test_columns_written_after_random_decisions_do_not_predict_them(empty, upload, lines):
    kept = lines["selected"] == 1
    lines["loaf"] = (lines["oil"] + 600 + np.arange(300) % 7).where(kept)
    lines["next trial"] = np.where(kept, "stage 2", "none")
    lines["texture"] = lines["gene"].map({"Lr34": "hard", "none": "soft"}).where(kept)
    lines["notes"] = np.where(~kept & (np.arange(300) % 3 == 0), "discard", "")
    upload("lines.csv", lines.to_csv(index=False))
    steps = replay_cohort(empty, find_cohort(empty, "2024")).table.rows
    assert auc(np.array([step[3] for step in steps], dtype=bool)) == pytest.approx(0.5, abs=0.13)


@pytest.mark.parametrize("model", ["combined", "forest"])
def test_the_ranking_starts_from_the_breeders_weights(empty, upload, work, lines, model):
    upload("lines.csv", lines[150:].drop(columns="selected").to_csv(index=False))
    mine = work(empty, "2024", model=model, weights={"height": -2, "oil": 1})
    ordered = lines.set_index("line").loc[[name for name, *_ in mine.ranked()]]
    own = ordered["oil"] / ordered["oil"].std() - 2 * ordered["height"] / ordered["height"].std()
    assert np.corrcoef(own.rank(ascending=False), np.arange(150))[0, 1] > 0.97
    assert "your own weights" in ranking.rank(empty, mine.state).basis


def test_a_weight_on_a_trait_that_is_the_same_in_all_lines_leaves_historys_ranking(
    empty, upload, work, lines
):
    lines["selected"] = (lines["oil"] > 1) * 1
    upload("old.csv", lines[:150].to_csv(index=False))
    upload("new.csv", lines[150:].drop(columns="selected").assign(awns=2.5).to_csv(index=False))
    best = [name for name, *_ in work(empty, "2024", weights={"awns": 1}).ranked()[:10]]
    assert lines.set_index("line")["oil"][best].min() > 1


def test_a_rejection_counts_for_the_trait_that_was_blamed(empty, upload, work, lines):
    upload("lines.csv", lines[150:].drop(columns="selected").to_csv(index=False))
    table = lines[150:].set_index("line")

    def height_of_the_best(**reason):
        mine = work(empty, "2024")
        mine.decide("accept", *table.query("abs(height) < 0.5").nlargest(3, "yield").index)
        mine.decide("reject", *table.query("height > 1").nlargest(3, "yield").index, **reason)
        return table["height"][[name for name, *_ in mine.ranked()[:30]]].mean()

    assert height_of_the_best(reason="height") < height_of_the_best()
