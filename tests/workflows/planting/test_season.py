from tests.databases import on_sqlite
from tests.planting import every_plot, lines_text, sow, the_list
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort
from workflows.planting.season import NextStep, seasons
from workflows.selections import cross_log, log
from workflows.shortlist import stages

pytestmark = on_sqlite


def standing(workspace):
    return [(each.reached, *each.next_steps) for each in seasons(workspace)]


def test_each_step_of_the_season_leads_to_the_next(empty, upload):
    upload("lines.csv", lines_text())
    assert standing(empty) == [("Decided", NextStep.DESIGN, NextStep.CROSSES)]
    design = sow(empty, "rcbd")
    assert standing(empty) == [("Decided, trial designed", NextStep.CROSSES, NextStep.HARVEST)]

    plan = cross_log.start(empty, find_cohort(empty, "2024"), {})
    parents = sorted({plot.line for plot in every_plot(design)})[:2]
    cross_log.mark(empty, plan, [cross_log.ParentPair(*parents)], "accept")
    log.finish(empty, plan)
    stages.carry(empty, the_list(empty).selection, stages.NextStage("AYT 2025", "AYT"))
    awaited = ("Awaiting results", NextStep.RESULTS)
    assert standing(empty) == [("Decided, trial designed, 1 cross", NextStep.HARVEST), awaited]

    yields = (f"{plot.plot_id},{at % 17}" for at, plot in enumerate(every_plot(design)))
    upload("harvest.csv", "\n".join(["plot_id,grain", *yields]))
    assert standing(empty) == [("Decided, trial harvested, 1 cross", NextStep.CARRY_ON), awaited]


def test_a_season_is_over_once_the_next_has_results(empty, upload):
    upload("lines.csv", lines_text())
    upload("next.csv", "line,cohort,yield\nN1,2025,5\nN2,2025,6\n")
    assert standing(empty) == [("Decided",), ("Waiting", NextStep.SELECT)]
    for breeder, line in (("Ana", "N1"), ("Ben", "N2")):
        Work(empty.acting_as(breeder), "2025", breeder).mark(line, "accept")
    assert standing(empty)[1] == ("Needs a meeting", NextStep.MEETING)


def test_the_next_stage_still_awaits_its_harvest_beside_that_years_new_lines(empty, upload):
    upload("lines.csv", lines_text())
    sow(empty, "rcbd")
    stages.carry(empty, the_list(empty).selection, stages.NextStage("AYT 2025", "AYT"))
    upload("next.csv", "line,cohort,yield\nN1,2025,5\nN2,2025,6\n")
    steps = [each.next_steps for each in seasons(empty)]
    assert steps == [(NextStep.HARVEST,), (NextStep.RESULTS,), (NextStep.SELECT,)]
