from itertools import permutations

import numpy as np
import pytest

from tests.databases import on_sqlite
from tests.genotype_files import plink_bed, random_panel
from tests.workflows.importing.reading import cohort, cohort_names, genotyped, marker_file
from workflows.catalogue import quality
from workflows.catalogue.markers import genotyped_lines
from workflows.importing import inventory, run
from workflows.importing.markers import naming
from workflows.importing.reading import known_lines

LINES = "line,yield\nAB-1,5\nAB-2,4\nAB-3,3\nRoyal,2\n"
MARKERS = marker_file("ab 1", "AB-2:H7:1", "AB-3", "W-99")


@pytest.mark.parametrize("order", list(permutations([("2020.csv", LINES), ("markers.csv", MARKERS)])))
def test_samples_find_their_lines_whichever_file_comes_first(empty, upload, order):
    for file in order:
        upload(*file)
    assert genotyped(empty, "2020") == ["AB-1", "AB-2", "AB-3"]
    assert naming.compare_names(empty).rows == [
        ("W-99", "", "no line", "markers.csv"),
        ("", "Royal", "no sample", ""),
        ("AB-2:H7:1", "AB-2", "matched", "markers.csv"),
        ("ab 1", "AB-1", "matched", "markers.csv"),
    ]
    assert known_lines(empty) == {"AB-1", "AB-2", "AB-3", "Royal", "W-99"}


def test_settled_names_outlast_later_imports(empty, upload):
    upload("2020.csv", LINES)
    upload("markers.csv", MARKERS)
    naming.settle(empty, {"W-99": "Royal", "ab 1": "ab 1"})
    upload("2021.csv", "line,yield\nC,1\nD,2\n")
    assert genotyped(empty, "2020") == ["AB-2", "AB-3", "Royal"]


def test_the_same_calls_are_not_stored_twice(empty, upload):
    upload("markers.csv", MARKERS)
    assert not upload("again.txt", MARKERS.replace(",", "\t")).stored
    assert len(inventory.list_imports(empty)) == 1


def test_repeated_samples_that_disagree_are_reported(upload):
    report = upload("markers.csv", marker_file("A1", "A1", "B1", "C1"))
    assert "The repeated samples of A1 differ too much to be one line." in report.warnings


def test_plink_files_given_together_are_one_import(empty, tmp_path):
    bed = plink_bed(random_panel(), tmp_path)
    assert len(run.import_files(empty, [bed.with_suffix(suffix) for suffix in (".fam", ".bed", ".bim")])) == 1
    assert len(genotyped_lines(empty)) == 12


@on_sqlite
def test_real_wheat_panels_align_by_allele(empty, shared):
    panels = [shared / f"formats/vcf/t3_wheat_panel_{name}.vcf" for name in "ab"]
    run.import_files(empty, panels)
    screened = quality.marker_screening(empty)
    assert screened.alignments[1][:2] == (368, 19)
    assert screened.screening.kept.sum() >= 100


@on_sqlite
@pytest.mark.parametrize(
    ("file", "lines", "traits"),
    [
        ("selection/cassava_blups_many_sheets.xlsx", 61, 13),
        ("selection/cassava_index_selected.xlsx", 191, 3),
        ("selection/kelp_best_write_table.txt", 20, 10),
    ],
)
def test_real_selection_sheets_import(empty, shared, file, lines, traits):
    run.import_files(empty, [shared / "formats" / file])
    (name,) = cohort_names(empty)
    data = cohort(empty, name)
    assert len(data.names) == lines
    assert len(data.traits) == traits
    assert np.isfinite(data.values).any(axis=0).all()


@on_sqlite
@pytest.mark.parametrize("file", ["selection/potato_pedigree.csv", "breedbase/pedigree_download.txt"])
def test_real_pedigrees_import(empty, shared, upload, file):
    path = shared / "formats" / file
    rows = [row.replace("\t", ",").split(",") for row in path.read_text().splitlines()[1:]]
    name, female, male, *_ = next(row for row in rows if not {"", "NA"} & set(row[:3]))
    run.import_files(empty, [path])
    assert len(known_lines(empty)) == len({row[0] for row in rows})
    upload("2020.csv", f"line,yield\n{name},1\n")
    assert cohort(empty, "2020").parents == [(female, male)]
