"""Machine learners on markers. Each takes training features, their values and weights, and lines to predict.

Their libraries are imported on use, since each takes a second to load.
"""

import math
from collections.abc import Callable

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.libraries import loading_lightgbm

Regressor = Callable[[Floats, Floats, Floats, Floats], Floats]
PATIENCE = 3


def lasso(train: Floats, y: Floats, weights: Floats, lines: Floats) -> Floats:
    """The penalty falls until held-out lines are predicted no better; then all lines are fitted with it."""
    from sklearn.linear_model import Lasso

    held = _held_out(len(y))
    rest = np.asfortranarray(train[~held])
    largest = max(float(np.abs((weights * y) @ train).max() / weights.sum()), 1e-9)
    model, errors = Lasso(warm_start=True, tol=0.01, selection="random", random_state=0), []
    penalties = largest * 0.75 ** np.arange(25)
    for penalty in penalties:
        model.set_params(alpha=penalty).fit(rest, y[~held], weights[~held])
        errors.append(weights[held] @ (model.predict(train[held]) - y[held]) ** 2)
        if len(errors) - np.argmin(errors) > PATIENCE + 1:
            break
    model.set_params(alpha=penalties[np.argmin(errors)]).fit(train, y, weights)
    return np.asarray(model.predict(lines))


def forest(train: Floats, y: Floats, weights: Floats, lines: Floats) -> Floats:
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(300, max_features="sqrt", min_samples_leaf=3, random_state=0)
    return np.asarray(model.fit(np.asfortranarray(train), y, weights).predict(lines))


def boosting(train: Floats, y: Floats, weights: Floats, lines: Floats) -> Floats:
    """Small trees, as many as predict held-out lines best."""
    with loading_lightgbm():
        import lightgbm

    settings = {
        "objective": "l2",
        "learning_rate": 0.05,
        "num_leaves": 8,
        "min_data_in_leaf": int(np.clip(len(y) // 10, 1, 20)),
        "lambda_l2": 5.0,
        "feature_fraction": min(1.0, 3 / math.sqrt(train.shape[1])),
        "max_bin": 15,
        "enable_bundle": False,
        "feature_pre_filter": False,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "verbosity": -1,
    }
    everyone = lightgbm.Dataset(train, y, weight=weights, params=settings)
    held = _held_out(len(y))
    rest, check = (everyone.subset(np.flatnonzero(rows).tolist()) for rows in (~held, held))
    stop = lightgbm.early_stopping(50, verbose=False)
    trees = lightgbm.train(settings, rest, 2000, valid_sets=[check], callbacks=[stop]).best_iteration
    return np.asarray(lightgbm.train(settings, everyone, trees).predict(lines, num_threads=1))


def network(train: Floats, y: Floats, weights: Floats, lines: Floats) -> Floats:
    """The mean of five networks of one hidden layer, each stopped by a different fifth of the lines."""
    from sklearn.neural_network import MLPRegressor

    predictions = []
    for fifth in range(5):
        held = _held_out(len(y), fifth)
        rest, batch = train[~held], int(np.clip(len(y) // 20, 1, 128))
        model = MLPRegressor(
            hidden_layer_sizes=32, batch_size=batch, learning_rate_init=0.002, random_state=fifth
        )
        errors: list[float] = []
        while len(errors) < 200 and (not errors or len(errors) - np.argmin(errors) <= PATIENCE + 1):
            model.partial_fit(rest, y[~held], weights[~held])
            errors.append(weights[held] @ (model.predict(train[held]) - y[held]) ** 2)
            if errors[-1] == min(errors):
                best = model.predict(lines)
        predictions.append(best)
    return np.asarray(np.mean(predictions, axis=0))


def _held_out(count: int, fifth: int = 0) -> Bools:
    return np.asarray(np.random.default_rng(0).permutation(count) % 5 == fifth)
