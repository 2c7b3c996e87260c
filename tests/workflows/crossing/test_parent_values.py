"""Which of a trait's values a parent counts by."""

import pytest

from storage.queries.traits import Basis
from tests.estimates import write_estimates
from workflows.catalogue.cohorts import find_cohort
from workflows.crossing import planning
from workflows.crossing.basis import basis
from workflows.crossing.predictions import pair_table

pytestmark = pytest.mark.on("sqlite")

GENETIC_VALUES = {"A": 86, "B": 80, "C": 74, "D": 70}
GEBVS = {"A": 1, "B": 3, "C": -1}


@pytest.fixture
def workspace(empty, upload):
    upload("lines.csv", "line,cohort,yield\nA,2024,4\nB,2024,2\nC,2024,1\nD,2024,7\n")
    write_estimates(empty, "2024", "Height", GENETIC_VALUES, Basis.GENETIC_VALUE)
    return empty


def counted_as(workspace, trait, **changes):
    found, _ = planning.supposing(workspace, find_cohort(workspace, "2024"), **changes)
    inputs = found.predictions.inputs
    values = inputs.inheritance.values[:, [each.name for each in inputs.traits].index(trait)]
    return values.tolist(), " ".join(basis(found.predictions))


def test_gebvs_stand_for_genetic_values_at_their_level_and_a_line_without_one_keeps_its_value(workspace):
    write_estimates(workspace, "2024", "Height", GEBVS)
    values, said = counted_as(workspace, "Height genetic value")
    assert values == [80, 82, 78, 70]
    assert "from uploaded values and GEBVs predicted from plots" in said


def test_the_progenys_traits_are_named_without_a_basis(workspace):
    write_estimates(workspace, "2024", "Oil", GEBVS, target="Hill")
    found, _ = planning.supposing(workspace, find_cohort(workspace, "2024"))
    assert next(pair_table(found.predictions, 5))["trait"][:3].tolist() == ["yield", "Height", "Oil at Hill"]


def test_uploaded_values_count_as_they_are(workspace):
    write_estimates(workspace, "2024", "yield", GEBVS)
    assert counted_as(workspace, "yield")[0] == [4, 2, 1, 7]


def test_gebvs_for_other_sites_or_from_an_earlier_run_are_not_used(workspace):
    write_estimates(workspace, "2024", "Height", GEBVS, target="Hill")
    assert counted_as(workspace, "Height genetic value")[0] == [86, 80, 74, 70]
    write_estimates(workspace, "2024", "Height", GEBVS)
    write_estimates(workspace, "2024", "Height", GENETIC_VALUES | {"A": 90}, Basis.GENETIC_VALUE)
    values, said = counted_as(workspace, "Height genetic value")
    assert values == [90, 80, 74, 70]
    assert "GEBV, which" not in said


def test_a_parent_from_another_cohort_counts_by_its_gebv_too(workspace, upload):
    upload("old.csv", "line,cohort,yield\nOld,2023,3\nB,2023,2\n")
    write_estimates(workspace, "2023", "Height", {"Old": 40, "B": 60}, Basis.GENETIC_VALUE)
    write_estimates(workspace, "2023", "Height", {"Old": 2, "B": -3})
    write_estimates(workspace, "2024", "Height", GEBVS)
    assert counted_as(workspace, "Height genetic value", added=("Old",))[0] == [80, 82, 78, 70, 87]
