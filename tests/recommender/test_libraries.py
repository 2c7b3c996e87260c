import sys

import numpy as np
import pytest

from recommender.errors import UserError
from recommender.models.registry import ranker_type
from recommender.prediction import learners


def test_without_openmp_boosting_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("lightgbm", "recommender.models.boosting"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(UserError, match="brew install libomp"):
        ranker_type("lightgbm")
    with pytest.raises(UserError, match="brew install libomp"):
        learners.boosting(np.eye(3), np.ones(3), np.ones(3), np.eye(3))
