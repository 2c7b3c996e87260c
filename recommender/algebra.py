"""The inverse that the mixed models and the joint model spend most of their time in."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from recommender.arrays import Floats


def inverse(matrix: Floats) -> Floats:
    """Of a symmetric, positive definite matrix, in its own precision. SciPy's `inv` takes a third longer."""
    return inverse_and_log_determinant(matrix)[0]


def inverse_and_log_determinant(matrix: Floats) -> tuple[Floats, float]:
    factorise, invert = get_lapack_funcs(("potrf", "potri"), (matrix,))
    # The transpose is the same matrix, in LAPACK's order.
    factor, failed = factorise(matrix.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("A model's equations are not positive definite.")
    log_determinant = 2 * float(np.log(factor.diagonal()).sum())
    lower = invert(factor, lower=True, overwrite_c=True)[0]
    whole: Floats = np.add(lower, lower.T, order="C")
    np.fill_diagonal(whole, lower.diagonal())
    return whole, log_determinant
