import pytest
from hypothesis import settings

from tests.needs import shared_data

pytest_plugins = ["tests.brapi", "tests.databases", "tests.programmes"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real and simulated data beside the checkout."""
    return shared_data()
