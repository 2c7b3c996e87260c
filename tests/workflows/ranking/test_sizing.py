import pytest

from recommender.errors import UserError
from recommender.models import forest
from workflows.catalogue import markers
from workflows.catalogue.cohorts import list_cohorts
from workflows.ranking import ranking, training
from workflows.selections import log
from workflows.selections.settings import Settings


def rank(workspace, model):
    selection = log.start(workspace, list_cohorts(workspace)[-1], Settings(10, model))
    return ranking.rank(workspace, log.load(workspace, selection.id))


def test_a_model_refuses_before_any_marker_is_imputed(filled, monkeypatch):
    monkeypatch.setattr(training, "SAMPLE", 40)
    monkeypatch.setattr(forest, "MOST_LINES", 191)
    with monkeypatch.context() as patch:
        patch.delattr(markers, "complete")
        with pytest.raises(UserError, match=r"about 192 decided lines.*Choose the model 'combined'"):
            rank(filled, "forest")
    monkeypatch.setattr(forest, "MOST_LINES", 192)
    assert "192 decisions" in rank(filled, "forest").basis
