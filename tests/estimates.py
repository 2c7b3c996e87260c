"""Storing given numbers as a prediction run would."""

from storage.queries import lines, prediction_runs
from storage.queries.prediction_runs import PredictionRun
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import find_cohort
from workflows.importing.job import Options, Unchanged, importing
from workflows.importing.report import Report
from workflows.importing.writing import EstimatedColumn, add_estimates


def write_estimates(
    workspace, cohort, trait, by_name, basis=Basis.GEBV, target=None, last_year=None, sources=()
):
    info, report = find_cohort(workspace, cohort), Report("GBLUP", "predictions")
    with workspace.change_data() as connection, importing(workspace, connection, report, Options()) as job:
        ids = lines.line_ids(connection, workspace.programme.id)
        prediction_runs.add_run(connection, job.import_id, PredictionRun({}, sources, last_year or info.year))
        values = {ids[name]: (value, 0.7) for name, value in by_name.items()}
        if not add_estimates(job, info, [EstimatedColumn(trait, basis, values, target)]):
            raise Unchanged
    return report
