from contextlib import closing

import pandas as pd
from playwright.sync_api import expect

from storage.database import Database
from tests.browser.main_job import download, start_selecting
from tests.browser.navigating import at_rest, choose, type_in, unfold, visit, visit_methods
from tests.trials import trials
from tests.workflows.importing.reading import cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files

PATIENCE = 180_000


def table(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return pd.read_csv(started.value.path())


def test_from_plots_and_markers_to_an_exported_selection(page, serve, tmp_path):
    files = trials().write(tmp_path)
    plots = pd.read_csv(files[0])
    plots.loc[plots["env"] == "Hill_2023", "yield"] *= 100
    plots.loc[300, "yield"] *= 10
    plots.to_csv(files[0], index=False)
    main = page.get_by_test_id("stMain")

    page.goto(f"{serve(tmp_path / 'plots.sqlite').url}/upload")
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_role("button", name="Import 2 files").click()
    page.get_by_role("button", name="Make a cohort from the plots").click()
    expect(page.get_by_text("of 123 lines in 4 environments")).to_be_visible()
    main.get_by_role("button", name="Predict").click()
    expect(page.get_by_text("Cohort Trials 2024 now has 4 predicted columns")).to_be_visible(timeout=PATIENCE)
    expect(page.get_by_text("yield seems to be in another unit in Hill_2023")).to_be_visible()
    values = table(page, "All values (CSV)").query("trait == 'yield'").set_index("line")
    assert trials().accuracy(values["gebv"].reindex(trials().names), trials().tested) > 0.8
    page.get_by_role("tab", name="Field maps").click()
    expect(page.locator(".js-plotly-plot .hm")).to_have_count(3)
    page.get_by_role("tab", name="Outliers").click()
    expect(page.locator("canvas td", has_text=plots["line"][300])).to_be_attached()

    page.get_by_role("button", name="Go to selecting").click()
    desk = start_selecting(page, target=10)
    accuracy = round(values["value_accuracy"][desk.line()], 3)
    shown = desk.card.locator(".accuracy").first.inner_text()
    assert abs(float(shown.removeprefix("accuracy")) - accuracy) < 0.006
    accepted = [desk.press("a") for _ in range(3)]
    assert values["performance"][accepted].min() > values["performance"].median()
    desk.settled()
    page.get_by_role("button", name="Finish and export").click()
    assert download(page, "Accepted lines (CSV)") == dict.fromkeys(accepted, "accept")

    visit_methods(page, "Prediction engines")
    unfold(page, "Target environments, years and filters")
    choose(page, "Engine", "Multi-trait GBLUP", exact=False)
    choose(page, "Aim at", "Valley", exact=False)
    main.get_by_role("button", name="Predict").click()
    page.get_by_role("tab", name="Genetic correlations").click(timeout=PATIENCE)
    expect(page.locator(".js-plotly-plot .hm")).to_have_count(1)
    page.get_by_role("tab", name="Target").click()
    expect(page.locator("canvas td", has_text="Valley_2023")).to_be_attached()

    at_rest(page, page.get_by_role("tab", name="Validation schemes").click)
    choose(page, "What to predict", "Within, across and without", exact=False)
    page.get_by_role("button", name="Validate").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The run was cancelled.")).to_be_visible()
    visit(page, "validate")
    expect(page.get_by_role("radio")).to_have_text(["Next year", "New lines", "A new site"])
    page.get_by_role("button", name="Validate").click()
    verdict = page.get_by_text("with the hidden plots")
    expect(verdict).to_be_visible(timeout=PATIENCE)
    expect(verdict).to_contain_text(f"{table(page, 'Scores (CSV)')['r_within_env'].max():.2f}")


def test_predicted_values_wait_beside_uploaded_ones_until_the_breeder_takes_them(page, serve, tmp_path):
    own = pd.DataFrame({"line": trials().names[:40], "cohort": 2024, "yield GEBV": range(4000, 4040)})
    own.to_csv(tmp_path / "own.csv", index=False)
    with closing(Database(tmp_path / "own.sqlite")) as database:
        workspace = ensure_programme(database, LocalOwner())
        import_files(workspace, [tmp_path / "own.csv", *trials().write(tmp_path)])
        page.goto(f"{serve(database.name).url}/predict")
        predict = page.get_by_test_id("stMain").get_by_role("button", name="Predict")

        choose(page, "Into cohort", "New: choose the trials", exact=False)
        page.get_by_label("Name of the new cohort").fill("2024")
        predict.click()
        expect(page.get_by_text("There is a cohort 2024 already")).to_be_visible()
        choose(page, "Into cohort", "2024")
        predict.click()
        expect(page.get_by_text("goes on showing and ranking by its yield GEBV")).to_be_visible(
            timeout=PATIENCE
        )
        assert sorted(cohort(workspace, "2024").values[:, 0]) == own["yield GEBV"].tolist()
        at_rest(page, page.get_by_role("button", name="Use the new values instead").click)
        assert cohort(workspace, "2024").traits[0].name == "yield genetic value"
        expect(page.get_by_text("The data has changed")).to_be_hidden()

        visit(page, "data")
        at_rest(page, lambda: choose(page, "Values shown for yield", "yield GEBV (uploaded)"))
        assert cohort(workspace, "2024").traits[0].name == "yield GEBV"
        at_rest(page, page.get_by_role("tab", name="Traits").click)
        for unit in ("t/ha", ""):
            type_in(page.get_by_label("Unit", exact=True), unit)
            assert cohort(workspace, "2024").traits[0].unit == (unit or None)


def test_the_trait_and_trials_chosen_in_the_results_come_along(page, serve, tmp_path):
    with closing(Database(tmp_path / "own.sqlite")) as database:
        workspace = ensure_programme(database, LocalOwner())
        import_files(workspace, trials().write(tmp_path)[:1])
        page.goto(f"{serve(database.name).url}/trials")
        main = page.get_by_test_id("stMain")
        at_rest(page, lambda: choose(page, "Trait", "protein"))
        at_rest(page, lambda: choose(page, "Years", "2023"))
        at_rest(page, main.get_by_role("button", name="Remove 2024").click)
        main.get_by_role("link", name="From trials to a selection").click()
        page.get_by_label("Name of the new cohort").fill("Early")
        expect(main).to_contain_text("Hill_2023Valley_2023")
        main.get_by_role("button", name="Predict").click()
        expect(page.get_by_text("Cohort Early now has")).to_be_visible(timeout=PATIENCE)
        made = cohort(workspace, "Early")
        assert (made.info.year, made.traits[0].name) == (2023, "protein genetic value")
