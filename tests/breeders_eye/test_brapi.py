from pathlib import Path

import pandas as pd
import pytest

from tests.brapi_server import TOKEN


@pytest.fixture
def filled(empty):
    return empty


def test_a_pulled_programme_is_that_of_the_same_files_and_its_list_goes_back(
    command, filled, brapi, tmp_path, monkeypatch
):
    server = brapi(page_size=40)
    studies = [part for own in server.held.studies for part in ("--study", own)]
    assert "Nothing was imported" in command("brapi", "pull", server.url, *studies)
    monkeypatch.setenv("BREEDERS_EYE_BRAPI_TOKEN", TOKEN)
    assert [each["id"] for each in command("brapi", "list", server.url)] == ["s0", "s1", "s2", "chip"]
    assert command("brapi", "pull", server.url, *studies) == []
    assert command("import", *server.held.write_files(tmp_path), "--programme", "Files") == []

    def results(programme):
        def table(*arguments):
            printed = command(*arguments, "--programme", programme)
            assert isinstance(printed, list), printed
            return pd.DataFrame(printed)

        found = [
            table("trials", "--trait", "yield"),
            table("means", "--trait", "yield"),
            table("predict", "--trait", "yield", "--trait", "height", "--into", "New"),
        ]
        for line, verdict in (("WW-0004", "accept"), ("WW-0009", "accept"), ("WW-0007", "reject")):
            table("decide", "New", line, verdict)
        return [*found, table("rank", "New")]

    for pulled, from_files in zip(results("Main"), results("Files"), strict=True):
        assert len(pulled) > 2
        pd.testing.assert_frame_equal(pulled, from_files)

    server.held.plots[0]["values"].clear()
    assert command("brapi", "pull", server.url) == []
    assert command("trials", "--trait", "yield")[0]["n_plots"] == "47"
    server.asked.clear()
    assert [each["line"] for each in command("brapi", "push", server.url, "New")] == ["WW-0004", "WW-0009"]
    assert server.asked == []
    for _ in range(2):
        assert len(command("brapi", "push", server.url, "New", "--yes")) == 2
    assert [each["data"] for each in server.held.lists] == [["WW-0004", "WW-0009"]]
    assert not [
        path
        for path in Path(filled.database.name).parent.rglob("*")
        if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
