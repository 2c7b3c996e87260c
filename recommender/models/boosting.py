"""LightGBM: small gradient-boosted trees, as many as predict held-out lines best."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from recommender.arrays import Bools, Floats
from recommender.libraries import loading_lightgbm
from recommender.models.stopping import Stepwise

with loading_lightgbm():
    import lightgbm

MOST_CALLS = 250_000_000
"""Lines times predictors: 47,000 lines at 5,000 markers."""
_TREES_A_STEP = 10


class Boosting(Stepwise):
    most_steps = 50
    patience = 3

    @staticmethod
    def can_serve(lines: int, width: int) -> bool:
        return lines * width <= MOST_CALLS

    def training(self, train: Floats, accepted: Bools, test: Floats) -> Iterator[Floats]:
        settings = {
            "objective": "binary",
            "learning_rate": 0.05,
            "num_leaves": 6,
            "min_data_in_leaf": int(np.clip(len(train) // 10, 1, 20)),
            "lambda_l2": 5.0,
            "feature_fraction": min(1.0, 1.5 / math.sqrt(train.shape[1])),
            "extra_trees": True,
            "max_bin": 63,
            "enable_bundle": False,
            "feature_pre_filter": False,
            # The same trees on any machine, and no race for the cores that reviewing needs.
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "seed": self.seed % 2**31,
            "verbosity": -1,
        }
        level = logit(accepted.mean())
        lines = lightgbm.Dataset(train, accepted, init_score=np.full(len(train), level), params=settings)
        booster, odds = lightgbm.Booster(settings, lines), np.full(len(test), level)
        while True:
            grown = booster.current_iteration()
            for _ in range(_TREES_A_STEP):
                booster.update()
            odds = odds + booster.predict(test, start_iteration=grown, raw_score=True, num_threads=1)
            yield odds
