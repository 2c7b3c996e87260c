"""The fields in which the breeder says what the next trial is to be."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.components import fields, text
from recommender.designs.allocation import DesignKind
from storage.queries.cohort_data import CohortData
from workflows.planting.entries import seed_amount, seed_columns, typed_amounts
from workflows.planting.request import FIRST_PLOT, MOST_SITES, TITLES, DesignRequest, FieldChoice, SeedStock
from workflows.selections.adjusting import as_typed

_NUMBERING = {True: "Serpentine", False: "Plain"}


def ask(key: str, cohort: CohortData, saved: DesignRequest) -> Callable[[], DesignRequest]:
    """Draws every field. What it returns reads them, and may refuse what was typed."""
    fields.show_saved(f"{key} sites", "\n".join(each.site for each in saved.fields))
    typed = st.text_area("Sites, one in each row", key=f"{key} sites", height="content")
    sites = [site for row in typed.splitlines() if (site := row.strip())]
    plots = fields.count("Plots available at each site", f"{key} plots", saved.plots, placeholder="No limit")
    kind = fields.choice(
        "Design",
        f"{key} kind",
        list(DesignKind),
        saved.kind,
        format_func=TITLES.__getitem__,
        placeholder="Propose one",
    )
    replicates, block_size, repeated = _of_the_design(f"{key} {kind}", kind, saved)
    sites_per_line = None
    if len(sites) > 1:
        sites_per_line = fields.count(
            "Sites for each line",
            f"{key} sites per line",
            saved.sites_per_line,
            placeholder="All" if kind else "All, if they fit",
            help="Fewer than all is sparse testing. Every site still gets every family and check.",
        )
    known = {each.site: each for each in saved.fields}
    with st.expander("Rows, columns and plot numbers"):
        shapes = [
            _field(f"{key}-{at}", known.get(site, FieldChoice(site)))
            for at, site in enumerate(sites[:MOST_SITES])
        ]
    with st.expander("Seed in store"):
        stock = _stock(key, cohort, saved.stock)
    with st.expander("Year and randomisation"):
        year = fields.count("Year of the trial", f"{key} year", saved.year, placeholder="After the cohort's")
        seed = fields.count(
            "Random seed", f"{key} seed", saved.seed, help="The same number and settings repeat a design."
        )
    every = (*shapes, *map(FieldChoice, sites[MOST_SITES:]))
    request = DesignRequest(every, kind, replicates, block_size, repeated, sites_per_line, plots, year=year)
    return lambda: replace(request, stock=stock(), seed=saved.seed if seed is None else seed)


def _of_the_design(key: str, kind: DesignKind | None, saved: DesignRequest) -> list[int | None]:
    """The replicates, the block size and the repeated lines, as far as this design has them."""
    asked = {
        DesignKind.RCBD: {"replicates": ("Replicates", "2")},
        DesignKind.ALPHA: {"replicates": ("Replicates", "2"), "block_size": ("Plots in a block", "To suit")},
        DesignKind.AUGMENTED: {"replicates": ("Blocks, each with every check", "To suit")},
        DesignKind.P_REP: {"repeated": ("Lines repeated", "A quarter"), "replicates": ("Plots of each", "2")},
        None: {},
    }[kind]
    own = saved if saved.kind == kind else DesignRequest(())
    typed = {}
    # One that came from the command line is shown too, or it would be dropped unseen.
    asked |= {"block_size": ("Plots in a block", "To suit")} if own.block_size else {}
    for column, (name, (label, usual)) in zip(
        st.columns(len(asked)) if asked else [], asked.items(), strict=True
    ):
        with column:
            typed[name] = fields.count(label, f"{key} {name}", getattr(own, name), placeholder=usual)
    return [typed.get(name) for name in ("replicates", "block_size", "repeated")]


def _field(key: str, saved: FieldChoice) -> FieldChoice:
    place, key = st.container(key=f"field-{key}"), f"{key} {saved.site}"
    with place:
        text.subheading(saved.site)
        first, second, third, fourth = st.columns(4)
    with first:
        rows = fields.count("Rows", f"{key} rows", saved.rows, placeholder="To suit")
    with second:
        cols = fields.count("Columns", f"{key} cols", saved.cols, placeholder="To suit")
    with third:
        fields.show_saved(f"{key} numbering", saved.serpentine)
        serpentine = st.selectbox(
            "Numbering", _NUMBERING, format_func=_NUMBERING.__getitem__, key=f"{key} numbering"
        )
    with fourth:
        number = fields.count("First plot", f"{key} first", saved.first_plot, placeholder=str(FIRST_PLOT))
    return FieldChoice(saved.site, rows, cols, serpentine, FIRST_PLOT if number is None else number)


def _stock(key: str, cohort: CohortData, saved: SeedStock) -> Callable[[], SeedStock]:
    text.paragraph(
        "A line gets no more plots than its seed can fill. Give all amounts in one unit.", quiet=True
    )
    per_plot = fields.number("Seed for one plot", f"{key} per plot", saved.per_plot)
    column = fields.choice(
        "Column with each line's seed",
        f"{key} column",
        seed_columns(cohort),
        saved.column,
        placeholder="None",
    )
    fields.show_saved(f"{key} typed", "\n".join(f"{name} {as_typed(amount)}" for name, amount in saved.typed))
    typed = st.text_area(
        "Or type or paste: a line and its seed in each row", key=f"{key} typed", placeholder="W24-017 120"
    )
    return lambda: SeedStock(
        seed_amount(per_plot, "one plot") if per_plot.strip() else None, column, typed_amounts(typed)
    )
