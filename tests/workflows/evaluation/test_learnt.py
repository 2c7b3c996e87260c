import numpy as np
import pytest

from tests.databases import on_sqlite
from tests.programmes import fill
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort, list_cohorts
from workflows.evaluation.learnt import POOLED, breeder_index_table, explaining, learnt, usual_cohort

pytestmark = on_sqlite


def test_it_covers_the_decided_cohorts_up_to_the_one_chosen(empty):
    truth = fill(empty).cohorts["2022"]
    seasons = {name: learnt(empty, find_cohort(empty, name)).seasons for name in ("2021", "2022", "2023")}
    assert [[season.name for season in found] for found in seasons.values()] == [
        ["2021"],
        *[["2021", "2022"]] * 2,
    ]
    gains = truth.gebvs[truth.selected].mean(axis=0) - truth.gebvs.mean(axis=0)
    assert np.sort(seasons["2023"][1].retrospective.differentials) == pytest.approx(np.sort(gains))


def test_table_one_has_each_cohort_and_all_together(filled):
    work = explaining(learnt(filled, find_cohort(filled, "2023")))
    rows = work.assemble([task() for task in work.tasks])
    counts = [(row.name, row.lines, row.rejected, row.accepted) for row in rows]
    assert counts == [("2021", 96, 84, 12), ("2022", 96, 84, 12), (POOLED, 192, 168, 24)]
    assert all(0 < share < 1 for row in rows for share in (*row.markers, *row.traits))


def test_without_decisions_nothing_is_learnt_but_every_line_has_an_index(empty, upload):
    upload("lines.csv", "line,cohort,yield\nA,2024,1\nB,2024,3\nC,2024,2\n")
    cohort = find_cohort(empty, "2024")
    assert learnt(empty, cohort) is None
    assert [row[0] for row in breeder_index_table(empty, cohort).rows] == ["B", "C", "A"]


def test_it_opens_on_the_latest_cohort_with_something_to_show(empty, upload):
    upload("first.csv", "line,cohort,yield,selected\nA,2024,1,0\nB,2024,3,1\n")
    upload("unsown.csv", "line,cohort,family\nB,2025,F\nC,2025,F\n")
    latest_first = list_cohorts(empty)[::-1]
    assert [latest_first[0].name, usual_cohort(empty, latest_first).name] == ["2025", "2024"]


def test_each_breeder_sees_what_was_learnt_from_their_own_history(filled):
    ana = Work(filled.acting_as("Ana"), "2022")
    ana.decide("accept", *[name for name in ana.cohort.names if name.startswith("SIM")][:12])
    ana.finish()
    waiting = find_cohort(filled, "2023")
    seen = [learnt(workspace, waiting).seasons[-1].decisions for workspace in (ana.workspace, filled)]
    hers, theirs = ({row for row, accepted, _ in each.answers if accepted} for each in seen)
    assert [len(each.answers) for each in seen] == [96, 96]
    assert hers == theirs | set(range(12)) != theirs
