import io

import pandas as pd
import pytest
from typer.testing import CliRunner

from breeders_eye.cli import cli
from tests.trials import trials


@pytest.fixture
def run(empty, tmp_path):
    def invoke(*words):
        words = [*map(str, words), "--database", empty.database.name]
        return CliRunner().invoke(cli, words, catch_exceptions=False).stdout

    invoke("import", *trials().write(tmp_path))
    return lambda words: pd.read_csv(io.StringIO(invoke(*words.split())))


def test_predict_prints_every_line_and_feeds_a_ranking(run):
    table = run("predict --trait yield --target hill --into Next --members untested")
    assert list(table)[:5] == ["line", "trait", "gebv", "genetic_value", "reliability"]
    assert table["expected at Hill"].notna().all()
    assert trials().accuracy(table.set_index("line")["gebv"][trials().names], trials().untested) > 0.5
    assert set(run("rank Next")["line"]) == set(trials().names[trials().untested])


def test_validate_sets_engines_side_by_side(run):
    table = run("validate --trait yield --scheme forward")
    assert table["engine"].tolist() == ["default", "gblup"]
    assert table["r_within_env"].between(0.3, 0.8).all()
    assert table["records"].tolist() == [2 * 123] * 2
