from concurrent.futures import ThreadPoolExecutor

from recommender.simulation import simulate
from tests.programmes import SMALL
from workflows.catalogue.cohorts import list_cohorts
from workflows.importing import run
from workflows.importing.demo import simulated_drafts
from workflows.importing.reading import read_drafts


def test_a_decision_is_saved_while_a_preview_is_under_way(sheet, work, tmp_path, monkeypatch):
    selecting = work(sheet, "2024")
    # The file's decisions would go into the very selection that is being worked on.
    (tmp_path / "more.csv").write_text("line,cohort,yield,selected\nA,2024,13,1\nB,2024,11,0\nG,2024,9,0\n")
    store_table = run.STORES["lines"]

    def store_and_linger(job, table):
        store_table(job, table)
        colleague.submit(selecting.decide, "accept", "C").result(timeout=30)

    monkeypatch.setitem(run.STORES, "lines", store_and_linger)
    revision = sheet.revision()
    with ThreadPoolExecutor(1) as colleague:
        (report,) = run.preview(sheet, read_drafts(sheet, [tmp_path / "more.csv"]))
    assert any("under way" in sentence for sentence in report.changed)
    assert selecting.verdicts() == {"C": "accept"}
    assert (sheet.revision(), len(selecting.cohort.names)) == (revision, 7)


def test_the_preview_says_what_the_import_then_does(empty):
    drafts = simulated_drafts(simulate(SMALL, 0))
    shown = run.preview(empty, drafts)
    assert not list_cohorts(empty)
    assert run.store(empty, drafts) == shown
    assert run.preview(empty, drafts) == run.store(empty, drafts) != shown
