import pytest

from tests.planting import lines_text, sow


@pytest.fixture
def listed(empty, upload):
    upload("lines.csv", lines_text())
    return empty


@pytest.fixture
def design(listed):
    """Two fields of 52 plots and 2 fillers."""
    return sow(listed, "rcbd", rows=6, cols=9)
