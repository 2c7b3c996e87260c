import re

from tests.databases import on_sqlite
from workflows.exporting.report import report
from workflows.selections.settings import CHECKS_MEAN


@on_sqlite
def test_the_report_has_every_check_and_the_traits_on_show_against_their_base(empty, upload, work):
    checks = "".join(f"Ref{n},2024,1,{76 + n},90\n" for n in range(9))
    upload("lines.csv", f"line,cohort,is_check,yield,height\nA,2024,0,78,80\nB,2024,0,50,95\n{checks}")
    mine = work(empty, "2024", against_check=CHECKS_MEAN, hidden_traits=("height",))
    mine.mark("A", "accept")
    page = report(empty, mine.cohort, mine.state).decode().replace("&#39;", "'")
    assert (
        re.findall(r"<th[^>]*>(Ref\d)", page)
        == re.findall(r"<title>(Ref\d)", page)
        == [f"Ref{n}" for n in range(9)]
    )
    assert "against the checks' mean, as a percentage" in page and "97.5%" in page and ">height" not in page
    # A is above its cohort but under the checks, so its bar is orange.
    assert 'height="14" fill="#c9682a"' in page
