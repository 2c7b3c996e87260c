import numpy as np
import pytest

from recommender.errors import UserError
from storage.formats.contents import Hints
from workflows.catalogue.traits import list_traits
from workflows.importing.run import import_files
from workflows.prediction.records import plot_data

LAYOUT = "plot_id,line,location,year,row,col\nu1,A,Hill,2024,1,1\nu2,B,Hill,2024,1,2\nu3,C,Hill,2024,2,1\n"
EXPORT = "plot_id,trait,value,timestamp\nu3,height,70,t\nu1,height,90,t\n"


@pytest.mark.parametrize("order", [1, -1])
def test_a_field_book_export_joins_its_layout(empty, tmp_path, order):
    files = {tmp_path / "layout.csv": LAYOUT, tmp_path / "export.csv": EXPORT}
    for path, text in files.items():
        path.write_text(text)
    import_files(empty, list(files)[::order])
    held = plot_data(empty)
    assert held.layout[["env", "row", "col"]].to_numpy().tolist() == [
        ["Hill_2024", row, col] for row, col in [(1, 1), (1, 2), (2, 1)]
    ]
    np.testing.assert_equal(held.values["height"].to_numpy(), [90, np.nan, 70])


def test_an_export_without_its_layout_asks_for_it(empty, upload):
    with pytest.raises(UserError, match="together with its layout file"):
        upload("export.csv", EXPORT)
    assert plot_data(empty).layout.empty


def test_a_corrected_file_mends_plots_and_doubles_none(empty, upload):
    header = "line,env,rep,yield\n"
    upload("first.csv", header + "A,Hill,1,50\nA,Hill,2,520\nB,Hill,1,60\n")
    assert not upload("copy.csv", header + "A,Hill,1,50\nA,Hill,2,520\nB,Hill,1,60\n").stored
    report = upload("second.csv", header + "A,Hill,2,52\nB,Hill,1,\nB,Hill,2,61\n")
    assert plot_data(empty).values["yield"].tolist() == [50, 52, 60, 61]
    assert "1 are new and 2 are the same plots" in report.changed[0]


def test_directions_and_units_are_taken_for_plots_too(empty, upload):
    text = "line,env,rep,trait,value\nA,Hill,1,HD,130\nA,Hill,1,rust,3\nB,Hill,1,HD,134\n"
    upload("plots.csv", text, directions={"HD": -1}, hints=Hints(units={"HD": "days"}))
    assert [(each.name, each.direction, each.unit) for each in list_traits(empty)] == [
        ("HD", -1, "days"),
        ("rust", -1, None),
    ]
    upload("plots.csv", text, directions={"HD": 0})
    assert next(iter(list_traits(empty))).direction == 0
    assert len(plot_data(empty).layout) == 2
