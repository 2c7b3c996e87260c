import io

import pandas as pd
from typer.testing import CliRunner

from breeders_eye.cli import cli


def test_it_prints_every_study_for_every_model_and_one_sentence(filled):
    options = ["--model", "bayes", "--model", "forest", "--repeats", "1", "--database", filled.database.name]
    result = CliRunner().invoke(cli, ["evaluate", "2022", *options], catch_exceptions=False)
    table = pd.read_csv(io.StringIO(result.stdout))
    assert set(table["model"]) == {"bayes", "forest", "random"}
    assert set(table["study"]) == {"forward", "training-size", "fine-tuning"}
    effort = table.query("model == 'bayes' and measure == 'reviewed_to_find_90'")["mean"].item()
    assert f"90% of your picks after seeing {effort:.0%} of the lines" in result.stderr
