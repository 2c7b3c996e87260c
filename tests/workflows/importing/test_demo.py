import pytest

from recommender.errors import UserError
from tests.programmes import SMALL
from tests.workflows.importing.reading import cohort, cohort_names, genotyped, history
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.evaluation import population
from workflows.importing.demo import add_demo
from workflows.importing.run import import_files


def test_the_demo_is_its_own_simulated_programme_with_the_last_cohort_waiting(database):
    demo = add_demo(database, LocalOwner(), design=SMALL)
    assert (demo.programme.name, demo.programme.simulated) == ("Demo", True)
    assert [len(history(demo, name)) for name in cohort_names(demo)] == [96, 96, 0]
    assert genotyped(demo, "2023") == cohort(demo, "2023").names
    decisions = {point.decision for point in population.population_structure(demo).points}
    assert decisions == {"accept", "reject", "check", "not reviewed"}
    revision = demo.revision()
    assert add_demo(database, LocalOwner()).revision() == revision


def test_real_and_simulated_data_never_mix(database, new_database, tmp_path):
    (tmp_path / "lines.csv").write_text("line,yield\nA,1\nB,2\n")
    with pytest.raises(UserError, match="simulated data only"):
        import_files(add_demo(database, LocalOwner(), design=SMALL), [tmp_path / "lines.csv"])
    other = new_database("sqlite")
    ensure_programme(other, LocalOwner(), "demo")
    with pytest.raises(UserError, match="A real programme is named Demo"):
        add_demo(other, LocalOwner())
