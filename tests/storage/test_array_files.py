import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from storage import array_files, engines

ARRAYS = {"calls": np.arange(60, dtype=np.uint8).reshape(6, 10), "names": np.array(["a", "ß"])}


@pytest.fixture
def url(tmp_path):
    return engines.locate(tmp_path / "wheat.sqlite")


def is_whole(found):
    return found.keys() == ARRAYS.keys() and all(np.array_equal(found[name], ARRAYS[name]) for name in ARRAYS)


def test_a_damaged_file_gives_the_same_arrays_or_none(url):
    array_files.write(url, "r", "d", ARRAYS)
    assert is_whole(array_files.read(url, "r", "d"))
    (path,) = array_files.files(url)
    sound = path.read_bytes()
    for at in range(len(sound)):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]):
            path.write_bytes(damaged)
            found = array_files.read(url, "r", "d")
            assert found is None or is_whole(found)


def test_a_file_under_another_name_is_not_taken(url):
    array_files.write(url, "r", "d", ARRAYS)
    (path,) = array_files.files(url)
    path.rename(path.with_name("r-e.npz"))
    assert array_files.read(url, "r", "e") is None


def test_a_folder_that_cannot_be_made_is_no_error(url):
    array_files.folder_of(url).write_text("in the way")
    array_files.write(url, "r", "d", ARRAYS)
    assert array_files.read(url, "r", "d") is None
    array_files.clear(url)
    assert array_files.folder_of(url).read_text() == "in the way"


def test_writers_at_once_leave_one_whole_file(url):
    def write_and_read(_):
        array_files.write(url, "r", "d", ARRAYS)
        return array_files.read(url, "r", "d")

    with ThreadPoolExecutor(4) as pool:
        assert all(found is None or is_whole(found) for found in pool.map(write_and_read, range(40)))
    assert len(array_files.files(url)) == 1
    assert is_whole(array_files.read(url, "r", "d"))


def test_what_was_used_longest_ago_makes_room(url, monkeypatch):
    monkeypatch.setattr(array_files, "MOST_BYTES", 35_000)
    for age, name in enumerate("abc"):
        array_files.write(url, "r", name, {"x": np.zeros(10_000, np.uint8)})
        os.utime(array_files.folder_of(url) / f"r-{name}.npz", (age, age))
    array_files.read(url, "r", "a")
    array_files.write(url, "r", "d", {"x": np.zeros(10_000, np.uint8)})
    array_files.write(url, "r", "e", {"x": np.zeros(20_000, np.uint8)})
    assert [name for name in "abcde" if array_files.read(url, "r", name)] == ["a", "c", "d"]
