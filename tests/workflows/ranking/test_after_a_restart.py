"""What is kept on disk changes no ranking, and goes with the data that it came from."""

import numpy as np
import pytest

from recommender.genomics.filters import MarkerFilters
from recommender.loop import Loop
from recommender.models.joint import ranker
from storage import array_files, engines
from storage.backups import BackupReason, restoring
from tests.databases import on_sqlite
from workflows.catalogue import markers
from workflows.core import digests
from workflows.core.cache import StoredArrays, cache
from workflows.importing import removal
from workflows.ranking import ranking
from workflows.selections import managing


@pytest.fixture(autouse=True)
def however_small(monkeypatch, tmp_path):
    monkeypatch.setattr(markers, "CALLS_WORTH_STORING", 0)
    monkeypatch.setattr(engines, "data_folder", lambda: tmp_path)


def restarted(selecting):
    cache._slots.clear()
    cache.size = 0
    return ranking.rank(selecting.workspace, selecting.state)


def afresh(selecting):
    array_files.clear(selecting.workspace.database.url)
    return restarted(selecting)


def test_nothing_is_worked_out_twice_and_no_bit_changes(filled, work, monkeypatch):
    selecting = work(filled, "2023")
    first = restarted(selecting)
    with monkeypatch.context() as without:
        without.delattr(Loop, "index")
        again = restarted(selecting)
    assert (again.index.tobytes(), again.basis, again.warning) == (first.index.tobytes(), first.basis, "")

    selecting.decide("reject", *(row[0] for row in selecting.ranked()[:3]))
    with monkeypatch.context() as without:
        without.delattr(markers, "complete")
        without.delattr(ranker, "fit_history")
        later = restarted(selecting)
    assert later.index.tobytes() == afresh(selecting).index.tobytes() != first.index.tobytes()


@on_sqlite
def test_every_change_of_the_inputs_is_followed(filled, work):
    selecting = work(filled, "2023", model="joint")
    seen = [restarted(selecting).index.tobytes()]

    def decide_last_year_again():
        earlier = work(filled, "2022")
        earlier.decide("accept", *earlier.cohort.names[-30:])
        earlier.finish()

    for change in (
        lambda: selecting.change(target=40),
        lambda: selecting.change(predictors="markers"),
        decide_last_year_again,
        lambda: markers.set_filters(filled, MarkerFilters(min_allele_frequency=0.3)),
    ):
        change()
        index = restarted(selecting).index.tobytes()
        assert index not in seen
        assert index == afresh(selecting).index.tobytes()
        seen.append(index)


def test_other_code_does_not_take_what_this_has_kept(empty, monkeypatch):
    StoredArrays(empty, "fit").write({"x": np.ones(2)})
    assert StoredArrays(empty, "fit").read()
    monkeypatch.setattr(digests, "method_digest", lambda: b"the next release")
    assert StoredArrays(empty, "fit").read() is None


@on_sqlite
@pytest.mark.parametrize("going", ["cohort", "selection", "restore"])
def test_the_files_go_with_the_data(sheet, work, going):
    selecting, url = work(sheet, "2024"), sheet.database.url
    backup = sheet.database.back_up(BackupReason.REQUEST)
    slow_writer = StoredArrays(sheet, "fit")
    slow_writer.write({"x": np.ones(2)})
    removal.remove_cohort(sheet, selecting.info.id, confirmed=False)
    assert array_files.files(url)
    if going == "selection":
        managing.delete(sheet, selecting.state)
    elif going == "restore":
        restoring.restore(url, backup.path)
    else:
        removal.remove_cohort(sheet, selecting.info.id, confirmed=True)
        assert not array_files.folder_of(url).exists()
        slow_writer.write({"x": np.ones(2)})
    assert not array_files.folder_of(url).exists()


@on_sqlite
def test_a_marker_file_that_a_colleague_s_list_shows_to_be_later_is_given_up(empty, upload, work):
    rng, names = np.random.default_rng(0), [f"L{at:03}" for at in range(120)]
    upload("2024.csv", "line,yield\n" + "\n".join(f"{name},{rng.normal(50, 5):.1f}" for name in names))
    doses = [",".join([name, *map(str, 2 * rng.integers(2, size=60))]) for name in names[:40]]
    upload("lab.csv", "\n".join([",".join(["line", *(f"snp{at}" for at in range(60))]), *doses]))
    selecting, colleague = work(empty, "2024"), work(empty.acting_as("Ben"), "2024")
    selecting.decide("accept", *names[:6])
    selecting.decide("reject", *names[6:20])
    before = ranking.rank(empty, selecting.state).index.tobytes()

    colleague.decide("accept", *names[:40])
    colleague.finish()
    assert ranking.rank(empty, selecting.state).index.tobytes() == afresh(selecting).index.tobytes() != before
