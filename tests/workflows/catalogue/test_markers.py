from dataclasses import replace

import numpy as np
import pytest

from recommender.genomics.filters import MarkerFilters
from storage.queries import markers
from tests.databases import on_sqlite
from tests.genotype_files import (
    ANY_PLOIDY,
    WRITERS,
    dart_two_row,
    flapjack,
    hapmap,
    kasp_report,
    numeric,
    plink_bed,
    random_panel,
    vcf,
)
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.catalogue.markers import load_markers, set_filters
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files
from workflows.ranking import ranking
from workflows.selections import lookup


def part(panel, rows=slice(None), columns=slice(None)):
    return replace(
        panel,
        lines=panel.lines[rows],
        markers=panel.markers[columns],
        doses=panel.doses[rows, columns],
        references=panel.references[columns],
        alternates=panel.alternates[columns],
    )


@pytest.fixture
def programme(database, tmp_path_factory):
    """`programme(names, (writer, panel), ...)`: half the names decided in 2020, the rest in 2021."""

    def make(names, *files):
        folder = tmp_path_factory.mktemp("files")
        workspace = ensure_programme(database, LocalOwner(), folder.name)
        rows = [
            f"{name},2020,{int(row % 4 == 0)}" if row < len(names) / 2 else f"{name},2021,"
            for row, name in enumerate(names)
        ]
        (folder / "lines.csv").write_text("\n".join(["line,cohort,selected", *rows]))
        paths = [writer(panel, tmp_path_factory.mktemp("panel")) for writer, panel in files]
        import_files(workspace, [*paths, folder / "lines.csv"])
        return workspace

    return make


def markers_of(workspace, *cohorts):
    ids = [load_cohort(workspace, find_cohort(workspace, name).id).line_ids for name in cohorts]
    return load_markers(workspace, np.concatenate(ids))


@on_sqlite
@pytest.mark.parametrize(("ploidy", "seed"), [(2, 1), (2, 2), (4, 3)])
def test_every_format_with_alleles_swapped_and_lines_shuffled_gives_the_same_ranking(programme, ploidy, seed):
    panel = random_panel(48, 60, ploidy, seed, missing=0.04)
    rankings = []
    for number, writer in enumerate(WRITERS.values() if ploidy == 2 else ANY_PLOIDY):
        workspace = programme(panel.lines, (writer, panel.shuffled(number)))
        state = lookup.supposing(workspace, find_cohort(workspace, "2021"), None, predictors="markers")
        rankings.append(ranking.rank(workspace, state).index.tolist())
        assert rankings[-1] == rankings[0], writer.__name__
    assert len(set(rankings[0])) == 24


@on_sqlite
@pytest.mark.parametrize("writers", [(hapmap, plink_bed), (dart_two_row, kasp_report), (flapjack, vcf)])
def test_a_change_of_format_and_alleles_between_years_gives_the_same_calls(programme, writers):
    panel = random_panel(60, 40)
    whole = markers_of(programme(panel.lines, (vcf, panel)), "2020", "2021")
    halves = [part(panel, rows).shuffled(seed) for seed, rows in enumerate([slice(30), slice(30, None)])]
    split = programme(panel.lines, *zip(writers, halves, strict=True))
    assert (markers_of(split, "2020", "2021").calls == whole.calls).all()


def test_later_lines_change_nothing_for_earlier_ones(programme):
    panel = random_panel(60, 40)
    panel.doses[30:, 5:15] = -1
    alone = markers_of(programme(panel.lines, (numeric, part(panel, slice(30)))), "2020")
    with_later = markers_of(programme(panel.lines, (numeric, panel)), "2020")
    assert alone.markers == with_later.markers
    assert (alone.calls == with_later.calls).all()


def test_calls_come_back_as_stored_across_blocks(programme, monkeypatch):
    monkeypatch.setattr(markers, "BLOCK_BYTES", 100)
    panel = random_panel(40, 30, missing=0, lines=[f"L{row:02}" for row in range(40)])
    found = markers_of(programme(panel.lines, (numeric, panel.shuffled(0))), "2021")
    doses = panel.doses[20:, [panel.markers.index(name) for name in found.markers]]
    calls = found.calls[found.rows] // 120
    assert ((calls == doses).all(axis=0) | (calls == 2 - doses).all(axis=0)).all()
    assert len(found.markers) > 25
    assert calls.mean(axis=0).max() <= 1


@on_sqlite
@pytest.mark.parametrize(("overlap", "kept", "warned"), [(0, 400, True), (20, 400, True), (160, 160, False)])
def test_panels_that_differ_between_years_never_lose_all_markers(programme, overlap, kept, warned):
    panel = random_panel(120, 400, missing=0.01)
    first = part(panel, slice(60), slice(200 + overlap // 2))
    second = part(panel, slice(60, None), slice(200 - overlap // 2, None))
    found = markers_of(programme(panel.lines, (vcf, first), (vcf, second)), "2020", "2021")
    assert found.calls.shape == (120, kept)
    assert found.calls.max() <= 240
    assert ("share only" in (found.warning or "")) == warned


@on_sqlite
def test_filters_that_leave_too_few_markers_say_so_and_can_be_loosened(programme):
    panel = random_panel(80, 60, missing=0.4)
    workspace = programme(panel.lines, (numeric, panel))
    strict = markers_of(workspace, "2020")
    assert "Only 0 of 60 markers pass" in strict.warning
    assert (strict.rows == -1).all()
    set_filters(workspace, MarkerFilters(max_missing=0.8))
    loose = markers_of(workspace, "2020")
    assert (loose.calls.shape, loose.warning) == ((40, 60), None)


@on_sqlite
def test_failed_samples_cost_no_markers_and_count_as_not_genotyped(programme):
    panel = random_panel(80, 50, missing=0, lines=[f"L{row:02}" for row in range(80)])
    panel.doses[30:40] = -1
    found = markers_of(programme(panel.lines, (numeric, panel)), "2020")
    assert found.rows.tolist() == [*range(30), *[-1] * 10]
    assert len(found.markers) == 50
