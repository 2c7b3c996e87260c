from storage.copying import copy_all
from tests.browser.crowd import as_made, as_stored, at_their_desks, decide_at_once, enlist
from tests.browser.server import Server
from tests.seasons import uncached
from workflows.core.workspace import LocalOwner, open_programme


def test_ten_browsers_decide_at_once_on_sqlite_and_on_postgresql(filled, new_database, browser, serve, capfd):
    """In one test, because opening the browsers is most of its cost."""
    breeders, so_far = enlist(filled, [f"Breeder {number}" for number in range(10)]), []

    def everyone_decides(workspace):
        made, errors = decide_at_once(pages, decisions=5, pause_ms=200)
        so_far.extend(made)
        assert (sum("savedMs" in event for event in made), errors) == (50, set())
        assert as_stored(uncached(workspace), breeders) == as_made(so_far)

    first = serve(filled.database.name)
    with at_their_desks(browser, first, breeders) as pages:
        everyone_decides(filled)

        postgresql = new_database("postgresql")
        first.kill()
        with filled.database.read() as source, postgresql.write() as target:
            copy_all(source, target)
        second = Server(postgresql.name)
        second.port, second.url = first.port, first.url
        with second:
            everyone_decides(open_programme(postgresql, LocalOwner()))
    assert "Traceback" not in capfd.readouterr().err
