"""Libraries that can be installed and still not load."""

from collections.abc import Iterator
from contextlib import contextmanager

from recommender.errors import UserError


@contextmanager
def loading_lightgbm() -> Iterator[None]:
    """Its wheels leave OpenMP to the system."""
    try:
        yield
    except OSError as error:
        raise UserError(
            "Gradient boosting needs the OpenMP library, which this computer lacks. Choose another model, "
            "or install it: `brew install libomp` on macOS, `apt install libgomp1` on Linux, "
            "or Microsoft's Visual C++ Redistributable on Windows."
        ) from error
