from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from recommender.designs.allocation import DesignKind
from recommender.errors import UserError
from tests.planting import every_plot, request
from workflows.planting.design import plots_by_line
from workflows.planting.entries import TrialEntries, TrialEntry, typed_amounts
from workflows.planting.randomising import randomise
from workflows.planting.request import DesignRequest, FieldChoice

KINDS = ["rcbd", "alpha", "augmented", "p-rep"]
PLENTY = 999


def entries(lines, checks=2, families=4, most=()):
    most = dict(enumerate(most))
    return TrialEntries(
        tuple(TrialEntry(f"L{at}", f"F{at % families}", None, most.get(at, PLENTY)) for at in range(lines)),
        tuple(TrialEntry(f"C{at}", None, None, PLENTY) for at in range(checks)),
        (),
    )


def design(given, *arguments, **options):
    return randomise(request(*arguments, **options), given, 2025, ())


def family_counts(plots, families=4):
    found = Counter(int(plot.line[1:]) % families for plot in plots if not plot.is_check)
    return [found[family] for family in range(families)]


def by_block(field):
    blocks = {plot.block: [] for plot in field.sown}
    for plot in field.sown:
        blocks[plot.block].append(plot)
    return list(blocks.values())


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    kind=st.sampled_from(KINDS),
    lines=st.integers(4, 45),
    checks=st.integers(1, 3),
    sites=st.integers(1, 3),
    fewer_sites=st.integers(0, 2),
    replicates=st.integers(2, 3),
    cols=st.none() | st.integers(1, 12),
    most=st.lists(st.integers(1, 5), max_size=2),
    seed=st.integers(0, 99),
)
def test_each_line_has_its_plots_and_no_place_or_id_repeats(
    kind, lines, checks, sites, fewer_sites, replicates, cols, most, seed
):
    assume(fewer_sites < sites)
    each, given = sites - fewer_sites, entries(lines, checks, most=most)
    size = {"block_size": 6} if kind == "alpha" else {}
    made = design(
        given, kind, "ABC"[:sites], replicates=replicates, sites_per_line=each, cols=cols, seed=seed, **size
    )

    totals = plots_by_line(made.fields)
    for line in given.lines:
        here = [plots_by_line([field])[line.name] for field in made.fields]
        assert np.count_nonzero(here) == min(each, line.most_plots)
        assert totals[line.name] <= line.most_plots
        if kind in ("rcbd", "alpha"):
            assert totals[line.name] == min(each * replicates, line.most_plots)
        else:
            assert set(here) <= {0, 1, replicates if kind == "p-rep" else 1}
    assert len({plot.plot_id for plot in every_plot(made)}) == len(every_plot(made))
    for field in made.fields:
        grid = [(row + 1, col + 1) for row in range(field.shape.rows) for col in range(field.shape.cols)]
        assert sorted((plot.row, plot.col) for plot in field.plots) == grid
        assert len(field.plots) - len(field.sown) < (cols or len(field.sown) / 8)
        assert [plots_by_line([field])[check.name] for check in given.checks] == [replicates] * checks
        part = "rep" if kind in ("rcbd", "alpha") else "block"
        assert len({(plot.line, getattr(plot, part)) for plot in field.sown}) == len(field.sown)
        for block in by_block(field):
            assert is_one_piece(block)


def is_one_piece(plots):
    left = {(plot.row, plot.col) for plot in plots}
    reached = [left.pop()]
    for row, col in reached:
        near = left & {(row + 1, col), (row - 1, col), (row, col + 1), (row, col - 1)}
        left -= near
        reached += near
    return not left


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_repeats_its_design_and_sites_differ(kind):
    made = design(entries(22), kind)
    assert design(entries(22), kind) == made
    other = design(entries(22), kind, seed=2)
    assert len({tuple(plot.line for plot in field.plots) for field in made.fields + other.fields}) == 4
    assert {plot.plot_id for plot in every_plot(made)}.isdisjoint(plot.plot_id for plot in every_plot(other))


@pytest.mark.parametrize("kind", KINDS)
def test_no_line_is_favoured_with_any_position(kind, monkeypatch):
    """Families differ in size, and a short search is as fair as a long one."""
    monkeypatch.setattr("recommender.designs.blocks._WORK", 0)
    counts = Counter()
    for seed in range(120):
        made = design(entries(7, families=3), kind, "A", cols=3, seed=seed, replicates=2)
        counts.update((plot.line, plot.plot) for plot in made.fields[0].sown if not plot.is_check)
    table = [[counts[f"L{line}", plot] for plot in {plot for _, plot in counts}] for line in range(7)]
    assert stats.chi2_contingency(table).pvalue > 0.001
    assert stats.chisquare(np.sum(table, axis=1)).pvalue > 0.001


@pytest.mark.parametrize(("kind", "block_size"), [("alpha", 6), ("augmented", 8), ("p-rep", 10)])
def test_sibs_are_spread_over_blocks(kind, block_size):
    (field,) = design(entries(48, families=12), kind, "A", block_size=block_size).fields
    lines = [[plot for plot in block if not plot.is_check] for block in by_block(field)]
    assert max(max(family_counts(block, 12)) for block in lines) == 1


def test_sparse_testing_gives_every_family_and_check_to_every_site():
    made = design(entries(50, families=10), "p-rep", "ABCDE", sites_per_line=2, repeated=4)
    at_sites = [{plot.line: plot for plot in field.sown} for field in made.fields]
    assert [family_counts(each.values(), 10) for each in at_sites] == [[2] * 10] * 5
    assert all({"C0", "C1"} <= each.keys() for each in at_sites)
    twice = [line for field in made.fields for line, n in plots_by_line([field]).items() if n == 2]
    assert len({line for line in twice if line[0] == "L"}) == 20


@pytest.mark.parametrize("kind", ["augmented", "p-rep"])
def test_checks_and_repeats_share_no_row_or_column(kind):
    more = {"replicates": 5} if kind == "augmented" else {"repeated": 16}
    for field in design(entries(80), kind, cols=10, **more).fields:
        for axis in ("row", "col"):
            assert len({(plot.line, getattr(plot, axis)) for plot in field.sown}) == len(field.sown)
            assert max(Counter(getattr(plot, axis) for plot in field.sown if plot.is_check).values()) <= 2


def test_plots_are_numbered_as_asked_and_replicates_start_a_row_where_there_is_room():
    fields = FieldChoice("A", 4, 3, first_plot=1), FieldChoice("B", 4, 3, serpentine=False, first_plot=501)
    winding, plain = randomise(
        DesignRequest(fields, DesignKind.RCBD, seed=1), entries(3), 2025, ["A 2025"]
    ).fields
    assert [(plot.plot, plot.row, plot.col) for plot in winding.plots[2:5]] == [
        (3, 1, 3),
        (4, 2, 3),
        (5, 2, 2),
    ]
    assert [(plot.plot, plot.row, plot.col) for plot in plain.plots[2:5]] == [
        (503, 1, 3),
        (504, 2, 1),
        (505, 2, 2),
    ]
    assert [plot.rep for plot in winding.plots] == [1] * 5 + [None] + [2] * 5 + [None]
    assert (winding.env, plain.env) == ("A_2025 (2)", "B_2025")


@pytest.mark.parametrize(
    ("lines", "plots", "kind", "sown", "why"),
    [
        (10, 40, "rcbd", 36, "There are plots for 3 replicates"),
        (60, 130, "alpha", 124, "cut into small blocks"),
        (60, 80, "p-rep", 80, "too few plots for two replicates"),
        (60, 68, "augmented", 68, "checks in every block"),
        (60, 50, "p-rep", 50, "each line goes to 2 of the 3"),
    ],
)
def test_the_proposal_suits_the_plots_and_says_why(lines, plots, kind, sown, why):
    made = design(entries(lines), None, "ABC", plots=plots)
    assert (made.kind, [len(field.sown) for field in made.fields]) == (kind, [sown] * 3)
    assert max(len(field.plots) for field in made.fields) <= plots
    assert why in made.reason


def test_a_field_left_to_the_app_has_each_block_in_one_row():
    (field,) = design(entries(67), "alpha", "A").fields
    assert {len({plot.row for plot in block}) for block in by_block(field)} == {1}
    assert len(field.plots) == 140


def test_the_proposal_asks_no_more_of_the_seed_than_there_is():
    made = design(entries(30, most=[2] * 30), None, "ABC", plots=200)
    assert {plots_by_line(made.fields)[f"L{at}"] for at in range(30)} == {2}
    assert "too little seed" in made.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"kind": "rcbd", "replicates": 3, "rows": 7, "cols": 10},
            "96 plots.*10 rows would do, or 14 col.*2 rep",
        ),
        ({"kind": "alpha", "plots": 40}, "only 40 are available.*p-rep with 6 lines repeated"),
        ({"plots": 12}, "at least 19 plots at each of 2 sites, not 12.*keep 16 lines"),
        ({"kind": "rcbd", "block_size": 5}, "choose the design alpha"),
        ({"kind": "alpha", "replicates": 1}, "at least 2 replicates"),
        ({"kind": "augmented", "block_size": 2}, "at least 3 plots"),
        ({"kind": "p-rep", "repeated": 31}, "only 30 lines to repeat"),
        ({"replicates": 2}, "Name one"),
        ({"kind": "rcbd", "rows": 9_000, "cols": 9_000}, "at most 50,000 plots"),
    ],
)
def test_what_cannot_fit_is_refused_with_the_nearest_that_does(options, message):
    with pytest.raises(UserError, match=message):
        design(entries(30), **options)


def test_typed_seed_is_read_as_it_is_pasted_and_never_guessed():
    assert typed_amounts("A 1\t250\n\nB=12,5\nC; 3\n=1+1 = 7") == (
        ("A 1", 250),
        ("B", 12.5),
        ("C", 3),
        ("=1+1", 7),
    )
    with pytest.raises(UserError, match="two ways"):
        typed_amounts("A 1,500")
