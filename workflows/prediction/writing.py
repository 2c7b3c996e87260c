"""Writing predicted values into a cohort, with a record of the data and model that made them."""

from dataclasses import asdict, dataclass
from typing import Literal

from recommender.errors import UserError
from recommender.prediction.engines import find_engine
from recommender.prediction.predicting import Prediction
from storage.formats.plots.headers import short_name
from storage.formats.words import some
from storage.queries import cohorts, imports, prediction_runs
from storage.queries.prediction_runs import PredictionRun
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import cohort_named, cohort_with_id, load_cohort
from workflows.core.jobs import Work
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.corrections import show_columns_in
from workflows.importing.job import ImportJob, Options, Unchanged, importing
from workflows.importing.report import Report
from workflows.importing.writing import EstimatedColumn, add_estimates, add_lines
from workflows.prediction.loading import Scope
from workflows.prediction.predicting import Outcome

Purpose = Literal["parents", "advancement", "both"]


@dataclass(frozen=True)
class WrittenValues:
    cohort_id: int
    columns: list[str]
    """The names of those that the run wrote."""
    sentence: str


@dataclass(frozen=True)
class FinishedPrediction:
    outcome: Outcome
    written: WrittenValues | None
    revision: str
    """The data's, once written."""


def and_write(workspace: Workspace, work: Work[Outcome], purpose: Purpose) -> Work[FinishedPrediction]:
    """The same work, which ends by writing its values if they are for a cohort. Cancelling writes nothing."""

    def finish(results: list[object]) -> FinishedPrediction:
        outcome = work.assemble(results)
        written = write_outcome(workspace, outcome, outcome.scope, purpose) if outcome.scope else None
        return FinishedPrediction(outcome, written, workspace.revision())

    return Work(work.tasks, finish)


def write_outcome(
    workspace: Workspace,
    outcome: Outcome,
    scope: Scope,
    purpose: Purpose,
    *,
    use: bool = False,
    source: str = "",
) -> WrittenValues:
    """Add the values to the cohort, which is made if it is new, beside any other basis of their traits.

    With `use`, they go on show in place of those. `source` names them among the imports.
    """
    if not scope.cohort_id and not any(_any_known(outcome, each, scope) for each in outcome.traits.values()):
        raise UserError(
            f"Nothing is known of {some(map(short_name, outcome.traits))} in the lines for cohort "
            f"{scope.cohort}. Add another trait, or choose the lines of a year or trial that measured it."
        )
    source = source or f"Predicted from plots ({find_engine(outcome.settings.engine).title})"
    report = Report(source, "predictions", read=[*outcome.inputs.sources, *outcome.method])
    options = Options() if scope.cohort_id else Options(year=scope.year, stage=scope.stage)
    with workspace.change_data() as connection:
        with importing(workspace, connection, report, options) as job:
            _record_run(job, outcome)
            known = cohorts.list_cohorts(connection, job.programme_id)
            if scope.cohort_id:
                cohort = cohort_with_id(known, scope.cohort_id)
            elif cohort_named(known, scope.cohort):
                raise UserError(f"A cohort {scope.cohort} was made while this ran. Predict again.")
            else:
                checks = scope.members.intersection(
                    outcome.inputs.line_ids[outcome.inputs.population.is_check].tolist()
                )
                cohort = add_lines(job, scope.cohort, sorted(scope.members), checks)[0]
            changed = add_estimates(job, cohort, _columns(outcome, purpose))
            stored = job.read_cohort(cohort.id)
            written = [
                stored.columns[each.column]
                for each in stored.value_versions
                if each.import_id == job.import_id
            ]
            if not changed:
                raise Unchanged
        if use:
            firsts = {column.trait_id: column.name for column in reversed(written)}
            show_columns_in(connection, job.programme_id, cohort.id, list(firsts.values()))
    names = [column.name for column in written]
    verb = "now has" if report.stored else "already had the same"
    sentence = f"Cohort {cohort.name} {verb} {counted(len(names), 'predicted column')}: {', '.join(names)}."
    if lacking := [
        short_name(t) for t, found in outcome.traits.items() if not _any_known(outcome, found, scope)
    ]:
        sentence += f" Nothing is known of its lines' {some(lacking)}."
    return WrittenValues(cohort.id, names, sentence)


def _any_known(outcome: Outcome, found: Prediction, scope: Scope) -> bool:
    return not scope.members.isdisjoint(outcome.inputs.line_ids[found.performance.notna()].tolist())


def not_in_use(workspace: Workspace, written: WrittenValues) -> tuple[list[str], str]:
    """A written column for each trait that the cohort shows on another basis, and a sentence that says so."""
    cohort = load_cohort(workspace, written.cohort_id)
    in_use = {each.trait_id for each in cohort.traits if each.name in written.columns}
    beside = {
        each.trait_id: each.name
        for each in reversed(cohort.columns)
        if each.name in written.columns and each.trait_id not in in_use
    }
    shown = some(each.name for each in cohort.traits if each.trait_id in beside)
    sentence = f"It goes on showing and ranking by its {shown}. The new values are stored beside those."
    return list(beside.values())[::-1], sentence if beside else ""


def _columns(outcome: Outcome, purpose: Purpose) -> list[EstimatedColumn]:
    """Genetic values come first, since a cohort shows the first basis that it gets."""
    columns, target = [], ", ".join(sorted(outcome.settings.targets)) or None
    for trait, found in outcome.traits.items():
        estimates = {}
        if purpose != "parents" or not found.has_gebvs:
            estimates[Basis.GENETIC_VALUE] = found.performance, found.lines["value_accuracy"]
        if purpose != "advancement" and found.has_gebvs:
            estimates[Basis.GEBV] = found.lines["gebv"], found.lines["accuracy"]
        for basis, (values, accuracies) in estimates.items():
            # A line of which nothing is known has no value, rather than an average one.
            told = values.dropna().index
            pairs = zip(values[told].round(6), accuracies[told].round(6), strict=True)
            by_line = dict(zip(outcome.inputs.line_ids[told].tolist(), pairs, strict=True))
            columns.append(EstimatedColumn(trait, basis, by_line, target))
    return columns


def _record_run(job: ImportJob, outcome: Outcome) -> None:
    settings, inputs = outcome.settings, outcome.inputs
    if inputs.import_ids - {each.id for each in imports.list_imports(job.connection, job.programme_id)}:
        raise UserError("A file that this run used has been removed meanwhile. Predict again.")
    years = inputs.plots.layout["year"]
    stored = {
        "engine": settings.engine,
        "filters": asdict(settings.filters),
        "targets": list(settings.targets),
        "years": sorted(int(year) for year in years.dropna().unique()),
    }
    last_year = int(years.max()) if years.notna().all() else None
    prediction_runs.add_run(
        job.connection, job.import_id, PredictionRun(stored, inputs.import_ids, last_year)
    )
