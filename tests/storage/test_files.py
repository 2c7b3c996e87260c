import os
import stat

import pytest

from recommender.errors import UserError
from storage.files import replacing
from tests.databases import on_sqlite

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permission bits")


def write(path, content):
    with replacing(path) as stream:
        stream.write(content)


def test_an_interrupted_first_write_leaves_no_file(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "list.csv") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


@on_posix
def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    file, link = tmp_path / "list.csv", tmp_path / "latest.csv"
    file.touch(0o600)
    link.symlink_to(file)
    write(link, b"new")
    assert (link.is_symlink(), file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (True, b"new", 0o600)


@on_posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"rows")
        assert reader.read() == b"rows"


@on_sqlite
def test_a_database_is_never_written_over(database):
    with pytest.raises(UserError, match="is a database"):
        write(database.file, b"line,decision")
