import csv
import random
import re

import pytest

from storage.formats.pedigrees import parents_in
from tests import needs


def tree(written):
    parents = parents_in(written)
    return written if parents is None else tuple(map(tree, parents))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("A/B", ("A", "B")),
        (" Red  Fife / Hard Red ", ("Red Fife", "Hard Red")),
        ("A x B", ("A", "B")),
        ("A X B", ("A", "B")),
        ("A\u00d7B", ("A", "B")),
        ("A*B", ("A", "B")),
        ("B73xMo17", ("B73", "Mo17")),
        ("Gen X / Tx303", ("Gen X", "Tx303")),
        ("101/102", ("101", "102")),
        ("A/B//C", (("A", "B"), "C")),
        ("A//B/C", ("A", ("B", "C"))),
        ("A/B//C/D", (("A", "B"), ("C", "D"))),
        ("A/B//C/3/D", ((("A", "B"), "C"), "D")),
        ("A1/B2//C3/3/D4/4/E5", (((("A1", "B2"), "C3"), "D4"), "E5")),
        ("A/B//C///D", ((("A", "B"), "C"), "D")),
        ("A/B/2/C", (("A", "B"), "C")),
        ("A*2/B", ("A", ("A", "B"))),
        ("2*A/B", ("A", ("A", "B"))),
        ("A*2 x B", ("A", ("A", "B"))),
        ("A/3*B", ((("A", "B"), "B"), "B")),
        ("A1/2*B", (("A1", "B"), "B")),
        ("A/B*2", (("A", "B"), "B")),
        ("A/B//2*C", ((("A", "B"), "C"), "C")),
        ("A/B*2//C", (("A", "B"), (("A", "B"), "C"))),
        ("C//A/B*2", ("C", (("A", "B"), "B"))),
        ("[(A x B) x {C/D}]*E", ((("A", "B"), ("C", "D")), "E")),
        ("(A/B)x(C/D)", (("A", "B"), ("C", "D"))),
        ("((A/B))", ("A", "B")),
        ("TMS98/0581 x TMS97/2205", ("TMS98/0581", "TMS97/2205")),
        ("TMS98/0581/TMS4(2)1425", ("TMS98/0581", "TMS4(2)1425")),
        ("TMS98/0581*96/1089A", ("TMS98/0581", "96/1089A")),
        ("(M75 x 6153)/C", (("M75", "6153"), "C")),
    ],
)
def test_a_pedigree_gives_its_crosses(written, expected):
    assert tree(written) == expected


@pytest.mark.parametrize(
    "written",
    [
        *(
            "",
            "Maxi",
            "Tx303",
            "TMS98/0581",
            "TMS 97/2205",
            "96/1089A",
            "TMS4(2)1425",
            "Sel12/3",
            "N/A",
            "NA/NA",
        ),
        *("A/", "/B", "A/B/C", "A x B x C", "(A/B", "A/B)", "()/A", "A*2", "A*2/2*B", "10/11/12"),
        "(" * 900 + "A/B" + ")" * 900,
        "A/" + "B" * 5000,
        "(((A*50/B)*50/C)*50/D)*50/E",
    ],
    ids=lambda written: written[:30],
)
def test_a_name_or_an_unreadable_string_gives_no_parents(written):
    assert parents_in(written) is None


def test_a_cross_has_one_name_however_it_was_written():
    draw = random.Random(1)
    names = ["A", "Red Fife", "TMS98/0581", "6B84-2912", "M75", "Tx303", "K4(2)7"]

    def grown(depth):
        return (
            draw.choice(names) if not depth or draw.random() < 0.3 else (grown(depth - 1), grown(depth - 1))
        )

    def purdy(cross):
        if isinstance(cross, str):
            return cross, 0
        (female, left), (male, right) = map(purdy, cross)
        order = max(left, right) + 1
        return female + ("/" * order if order < 3 else f"/{order}/") + male, order

    def bracketed(cross):
        if isinstance(cross, str):
            return cross
        sign = draw.choice(["/", " / ", " x ", "\u00d7", "*"])
        return draw.choice(["({})", "[{}]", "{{ {} }}"]).format(sign.join(map(bracketed, cross)))

    for _ in range(300):
        cross = (grown(4), grown(4))
        assert tree(purdy(cross)[0]) == cross
        assert parents_in(bracketed(cross)) == parents_in(purdy(cross)[0])


def test_real_barley_pedigrees_are_read_down_to_their_names():
    def names_in(cross):
        return {cross} if isinstance(cross, str) else names_in(cross[0]) | names_in(cross[1])

    with (needs.shared_data() / "pedigrees" / "barley.csv").open(encoding="utf-8") as file:
        pedigrees = [row["pedigree"] for row in csv.DictReader(file)]
    assert len(pedigrees) == 408
    for written in pedigrees:
        assert names_in(tree(written)) == set(
            re.findall(r"[^/()]+", re.sub(r"\*\d\b|(?<=/)\d\*", "", written))
        )
