"""A later year's marker file changes nothing for an earlier cohort."""

import random
from dataclasses import replace

import pytest

from tests import genotype_files
from tests.databases import on_sqlite
from tests.workflows.importing.reading import cohort, genotyped
from workflows.catalogue.marker_files import set_years
from workflows.catalogue.marker_years import file_years
from workflows.catalogue.markers import load_markers
from workflows.importing import run
from workflows.importing.job import Options
from workflows.ranking import ranking
from workflows.selections import lookup

OLD, NEW = ([f"{prefix}-{n}" for n in range(40)] for prefix in ("Y23", "Y24"))
CHECKS = ["Jasper", "Royal"]


def table(year, names, accepted=()):
    decisions = {name: int(name in accepted) if accepted else "" for name in names}
    rows = [f"{name},{year},0,{decisions[name]},{n % 7}" for n, name in enumerate(names)]
    return "\n".join(["line,cohort,check,selected,yield", *rows, *(f"{name},{year},1,,3" for name in CHECKS)])


@pytest.fixture
def genotype(empty, tmp_path_factory):
    """Imports a VCF of these lines. Each file has gaps of its own, and a later one has more markers."""
    everyone = genotype_files.random_panel(n_markers=80, missing=0, lines=[*OLD, *NEW, *CHECKS])

    def import_vcf(name, lines, markers=60, **options):
        doses = everyone.doses[[everyone.lines.index(line) for line in lines], :markers]
        doses.flat[random.Random(name).sample(range(doses.size), doses.size // 20)] = -1
        lists = {key: getattr(everyone, key)[:markers] for key in ("markers", "references", "alternates")}
        path = genotype_files.vcf(
            replace(everyone, lines=lines, doses=doses, **lists), tmp_path_factory.mktemp("vcf")
        )
        return run.import_files(empty, [path.rename(path.with_name(name))], Options(**options))[0]

    return import_vcf


def years(workspace):
    return {panel.file_name: year for panel, year in file_years(workspace).items()}


def as_ranked(workspace):
    data = cohort(workspace, "2023")
    markers = load_markers(workspace, data.line_ids, year=2023)
    index = ranking.rank(workspace, lookup.supposing(workspace, data.info, None)).index
    return markers.markers, markers.calls.tolist(), markers.rows.tolist(), index.tobytes()


@on_sqlite
@pytest.mark.parametrize("seed", range(10))
def test_next_year_s_files_change_nothing_whenever_they_come(empty, upload, genotype, seed):
    draw = random.Random(seed)
    kept = draw.sample(OLD, draw.choice([4, 12, 26]))
    decided = seed % 2
    upload("2023.csv", table(2023, OLD, kept if decided else ()))
    if seed % 4 != 1:
        genotype("2023.vcf", [*OLD, *CHECKS])
    before = as_ranked(empty)
    steps = [
        lambda: genotype("2024.vcf", [*kept, *CHECKS, *NEW], markers=80),
        lambda: upload("2024.csv", table(2024, NEW + kept * (seed % 3 == 0))),
    ]
    for step in draw.sample(steps, 2):
        step()
        assert as_ranked(empty) == before
    assert years(empty)["2024.vcf"] == 2024
    assert set(NEW) <= set(genotyped(empty, "2024"))


@on_sqlite
@pytest.mark.parametrize("step", [1, 3])
def test_one_file_for_all_years_serves_every_cohort_even_if_it_has_a_part_of_each(
    empty, upload, genotype, step
):
    upload("2023.csv", table(2023, OLD, OLD[:10]))
    report = genotype("all.vcf", [*OLD, *NEW][::step])
    assert "The file dates from 2023, going by its lines." in report.assumed
    upload("2024.csv", table(2024, NEW + OLD[:10]))
    assert years(empty) == {"all.vcf": 2023}


@on_sqlite
def test_a_second_run_of_some_samples_serves_its_own_year(empty, upload, genotype):
    upload("2023.csv", table(2023, OLD))
    genotype("first.vcf", OLD)
    genotype("again.vcf", OLD[:6])
    assert years(empty) == {"first.vcf": 2023, "again.vcf": 2023}


def test_a_year_that_is_given_stands_until_it_is_cleared(empty, upload, genotype):
    upload("2023.csv", table(2023, OLD, OLD[:10]))
    assert "It is not used for 2023" in str(genotype("kept.vcf", OLD[:10]).assumed)
    genotype("all.vcf", OLD, year=2025)
    assert years(empty) == {"kept.vcf": 2024, "all.vcf": 2025}
    assert (load_markers(empty, cohort(empty, "2023").line_ids, year=2023).rows == -1).all()
    set_years(empty, {"kept.vcf": 2023, "all.vcf": None})
    assert years(empty) == {"kept.vcf": 2023, "all.vcf": 2023}
