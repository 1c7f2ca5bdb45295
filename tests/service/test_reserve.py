"""The space that is held back for the database."""

import sqlite3

import pytest
import sqlalchemy as sa

from fifofit_service.store.reserve import Reserve


def failure(name):
    cause = sqlite3.OperationalError()
    cause.sqlite_errorname = name
    return sa.exc.OperationalError("DELETE", None, cause)


def test_a_change_that_lacks_room_is_made_again_with_the_space_freed(tmp_path):
    reserve = Reserve(tmp_path)
    reserve.top_up()

    def change():
        if (tmp_path / "reserve").exists():
            raise failure("SQLITE_FULL")
        return "done"

    assert reserve.even_if_full(change) == "done"
    assert (tmp_path / "reserve").stat().st_size > 0


@pytest.mark.parametrize(("name", "tries"), [("SQLITE_BUSY", 1), ("SQLITE_FULL", 2)])
def test_a_failure_that_room_does_not_cure_is_raised(tmp_path, name, tries):
    tried = []

    def change():
        tried.append(name)
        raise failure(name)

    with pytest.raises(sa.exc.OperationalError):
        Reserve(tmp_path).even_if_full(change)
    assert len(tried) == tries
