import pytest

from tests.work import Work


@pytest.fixture
def work():
    return Work
