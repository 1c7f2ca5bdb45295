import pytest

from support.servers import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The flags that choose an empty database."""
    if request.param == "sqlite":
        return []
    return ["--database-url", request.getfixturevalue("postgres").new_database()]
