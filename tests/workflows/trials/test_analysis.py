import pandas as pd
import pytest

from recommender.errors import UserError
from storage.queries.people import Role
from tests.series import SeriesPlan, plot_file, simulate_series
from workflows.admin import team
from workflows.core.jobs import Job
from workflows.core.workspace import LocalOwner, NotAllowedError, Workspace
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.trials.analysis import results_work, stored_results, trial_results_of
from workflows.trials.choosing import TrialChoice
from workflows.trials.screening import TrialChanges, change_trials

YIELD = TrialChoice("yield")


@pytest.fixture
def grown(empty, upload, tmp_path):
    plots = simulate_series(SeriesPlan(8, sites=2), 0)[0]
    upload("plots.csv", plot_file(plots, tmp_path / "made.csv").read_text())
    return empty


def test_a_viewer_gets_results_that_are_stored_for_all_but_changes_nothing(grown):
    ana = team.add_person(grown.database, LocalOwner(), "ana")
    vera = team.add_person(grown.database, ana, "vera")
    team.set_rights(grown.database, ana, "vera", {grown.programme: Role.VIEW})
    viewing = Workspace.of(grown.database, grown.programme, vera)
    results = Job(results_work(viewing, YIELD)).result()
    first, plot = results.trials.index[0], results.plots.index[0]
    with pytest.raises(NotAllowedError):
        change_trials(viewing, "yield", TrialChanges(leave_out=[first]))

    change_trials(grown, "yield", TrialChanges(keep_plots=[plot], units={first: 1}))
    again = stored_results(grown, YIELD)
    assert again.plots["status"][plot] == "kept"
    pd.testing.assert_frame_equal(again.lines, results.lines)


def test_results_do_not_outlive_plots_that_are_removed_meanwhile(grown):
    trial_results_of(grown, TrialChoice("yield", spatial=False))
    work = results_work(grown, YIELD)
    removal.remove_import(grown, list_imports(grown)[0].id, confirmed=True)
    assert len(Job(work).result().lines) == 8
    with pytest.raises(UserError, match="No plots have values of yield"):
        stored_results(grown, YIELD)
