import pytest

from recommender.errors import UserError
from tests.databases import on_both, on_sqlite
from tests.planting import as_designed, every_plot, file_of, harvest, held, sow, stored
from workflows.catalogue.trials import trial_data
from workflows.importing import removal
from workflows.importing.inventory import list_imports
from workflows.planting.replacing import replacement
from workflows.planting.stored import latest_first

pytestmark = on_sqlite


@on_both
def test_only_a_design_without_data_is_replaced(listed, design, upload):
    assert sow(listed, "rcbd", rows=6, cols=9, seed=None, replaces=design) == design
    new = sow(listed, "alpha", replaces=design)
    assert f"whose ids begin with {design.code}" in replacement(design, new)
    assert (stored(listed), len(trial_data(listed).layout)) == ([new], 104)
    upload("harvest.csv", harvest(new))
    with pytest.raises(UserError, match=r"has data.*cannot be randomised again"):
        sow(listed, "rcbd", replaces=new)
    assert held(listed) == as_designed(new)


@on_both
def test_a_replaced_design_that_was_sown_still_takes_its_harvest(listed, design, upload, moved):
    last = sow(listed, "p-rep", replaces=sow(listed, "alpha", replaces=design))
    by_place = "".join(f"c{n},North_2025,{n},{n}.5\n" for n in range(101, 131))
    with pytest.raises(UserError, match="no layout has the plots"):
        upload("combine.csv", f"plot_id,env,plot,grain\n{by_place}")
    report = upload("old.csv", harvest(design))
    assert f"design {design.code}, which had been replaced" in report.warnings[0]
    sown = {key: (f"{env} ({design.code})", *rest) for key, (env, *rest) in as_designed(design).items()}
    assert held(listed) == held(moved(listed)) == sown
    assert [each.code for each in latest_first(listed, stored(listed))] == [design.code, last.code]
    with pytest.raises(UserError, match="stored already"):
        sow(listed, "rcbd", rows=6, cols=9, replaces=last)

    removal.remove_import(listed, list_imports(listed)[-1].id, confirmed=True)
    assert (stored(listed), len(trial_data(listed).trials)) == ([last], 2)
    again = sow(listed, "rcbd", rows=6, cols=9, replaces=last)
    upload("old.csv", harvest(design))
    assert (stored(listed), held(listed)) == ([again], as_designed(design))


def test_the_field_book_of_a_replaced_design_brings_it_back(listed, design, upload):
    book = file_of(listed, design, "fieldbook.csv").decode()
    new = sow(listed, "alpha", replaces=design)
    upload("book.csv", book)
    removal.remove_import(listed, new.import_id, confirmed=True)
    assert list(map(every_plot, stored(listed))) == [every_plot(design)]
    with pytest.raises(UserError, match="cannot be randomised again"):
        sow(listed, "alpha", replaces=stored(listed)[0])


def test_a_design_is_replaced_beside_plots_that_another_file_put_in_its_trial(listed, design, upload):
    upload("strip.csv", "plot_id,env,line,grain\nstrip-a,North_2025,L28,5\nstrip-b,North_2025,L29,6\n")
    assert [each.env for each in sow(listed, "alpha", replaces=design).fields] == [
        "North_2025 (2)",
        "South_2025",
    ]
