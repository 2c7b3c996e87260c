import numpy as np
import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from tests.planting import every_plot, harvest, sow, the_list
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.planting.carrying import carry_and_fill
from workflows.planting.design import plots_by_line
from workflows.planting.harvest import fill_waiting, filling_work
from workflows.selections import log
from workflows.shortlist.stages import NextStage

pytestmark = on_sqlite


def test_the_harvest_is_analysed_by_its_blocks_and_fills_the_next_cohort(listed, upload):
    design, rng = sow(listed, "alpha", block_size=5, replicates=3), np.random.default_rng(0)
    with pytest.raises(UserError, match="no values yet"):
        filling_work(listed, the_list(listed), [design])
    merit = {name: rng.normal() for name in plots_by_line(design.fields)}
    rows = []
    for field in design.fields:
        ground = rng.normal(50, 5, 19)
        rows += [
            f"{p.plot_id},{merit[p.line] + ground[p.block] + rng.normal(0, 0.3):.2f}" for p in field.sown
        ]
    upload("harvest.csv", "\n".join(["plot_id,grain", *rows]))
    upload("rust.csv", "\n".join(["plot_id,rust", *rows[:3]]))

    _, work = filling_work(listed, the_list(listed), [design])
    assert work.assemble([task() for task in work.tasks])[-1].endswith("not analysed: rust.")
    cohort = load_cohort(listed, find_cohort(listed, "2025 Stage 2").id)
    assert (cohort.info.year, cohort.info.stage, set(cohort.names)) == (2025, "Stage 2", set(merit))
    # Plain means reach about 0.5, since blocks differ five times as much as lines.
    assert np.corrcoef(cohort.values[:, 0], [merit[name] for name in cohort.names])[0, 1] > 0.95


def test_a_carried_cohort_is_filled_by_each_harvest_until_its_selection_begins(listed, design, upload):
    def bring(name, text):
        said = fill_waiting(listed, upload(name, text).harvest_of)
        return said, load_cohort(listed, find_cohort(listed, "2025 Stage 2").id).values.copy()

    state, (header, *rows) = the_list(listed), harvest(design).splitlines()
    carry_and_fill(listed, state.selection, NextStage("2025 Stage 2", "Stage 2"), with_checks=True)
    said, _ = bring("few.csv", "\n".join([header, *rows[:3]]))
    assert "is not filled yet" in said[0]
    (_, north), (_, both) = (bring(f"{n}.csv", "\n".join([header, *rows[:n]])) for n in (54, 108))
    assert np.isfinite(both).all() and (north != both).any()
    Work(listed, "2025 Stage 2").decide("accept", "L03")
    said, later = bring("mended.csv", f"{header}\n{every_plot(design)[0].plot_id},90\n")
    assert "stays as it is" in said[0] and (later == both).all()


def test_a_list_that_has_changed_since_it_was_carried_fills_nothing(listed, upload):
    work = Work(listed, "2024")
    work.decide("accept", *(f"L{at:02}" for at in range(12)))
    design = sow(listed, "rcbd")
    carry_and_fill(listed, work.state.selection, NextStage("AYT 2025", "AYT"), with_checks=True)
    log.reopen(listed, work.state.selection)
    work.mark("L03", "reject")
    (said,) = fill_waiting(listed, upload("harvest.csv", harvest(design)).harvest_of)
    assert "no longer in this list: L03" in said
    assert not load_cohort(listed, find_cohort(listed, "AYT 2025").id).traits
