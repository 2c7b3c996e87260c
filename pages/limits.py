"""A selection's own rules: limits on traits, filters on text, a cap per family, and a weighted index."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from pages.components import session, text
from pages.components.selection_bar import OpenSelection, open_selection, say_why_locked
from storage.queries.cohort_data import TraitColumn
from workflows.core.wording import counted
from workflows.selections import limits, log, scales
from workflows.selections.settings import Limit, Scale
from workflows.shortlist import chosen

_COLUMNS = (2.4, 3.2, 2.6, 2.6, 1.8, 2)


def render() -> None:
    opened = open_selection(
        "Limits", "Lines outside a limit are set aside, where you can still see and rescue them."
    )
    say_why_locked(opened)
    summary = st.container(horizontal=True, vertical_alignment="center", key="pinned")
    with st.container(border=True, key="windows"):
        windows, weights = _traits(opened)
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        filters = _filters(opened)
    with right.container(border=True, height="stretch"):
        cap = _cap(opened)
    with summary, text.mendable():
        _apply(opened, limits=windows, weights=weights, filters=filters, family_cap=cap)


def _apply(opened: OpenSelection, **changes: Any) -> None:
    cohort, state = opened.cohort, opened.state
    draft = replace(state.settings, **changes)
    said = "No limit is set." + " Type one to see how many lines it would set aside." * opened.may_change
    if rules := limits.rules(cohort, state, draft):
        undecided = counted(int(limits.undecided(cohort, state).sum()), "undecided line")
        said = f"These rules set aside {limits.set_aside(cohort, state, rules).sum():,} of {undecided}."
    if opened.may_change and draft != state.settings:
        text.message(f"{said if rules else 'No line is set aside.'} Not applied yet.", "warning")
    else:
        text.message(said)
    # Never disabled: a number that has just been typed arrives only with this click.
    if opened.may_change and st.button("Apply and review", type="primary"):
        log.change_settings(opened.workspace, opened.selection, **changes)
        session.go("review")


def _traits(opened: OpenSelection) -> tuple[tuple[Limit, ...], dict[str, float]]:
    if not opened.cohort.traits:
        text.paragraph("This cohort has no traits yet. Import its results to set limits on them.", quiet=True)
        return (), {}
    titles = ("Trait", "Limit measured as", "Minimum", "Maximum", "Sets aside", "Weight in your index")
    for column, title in zip(st.columns(_COLUMNS), titles, strict=True):
        column.caption(title)
    rows = {trait.name: _trait(opened, trait) for trait in opened.cohort.traits}
    text.paragraph(
        "A line without a value passes. Weights are optional: they count per standard deviation "
        "(negative where lower is better), and your index then shows beside the learnt one.",
        quiet=True,
    )
    if not opened.cohort.is_check.any():
        text.paragraph("For a limit against a check, first mark your checks under Explore.", quiet=True)
    windows = tuple(limit for limit, _ in rows.values() if limit)
    return windows, {name: weight for name, (_, weight) in rows.items() if weight}


def _trait(opened: OpenSelection, trait: TraitColumn) -> tuple[Limit | None, float | None]:
    cohort, settings = opened.cohort, opened.state.settings
    now = next((limit for limit in settings.limits if limit.trait == trait.name), Limit(trait.name))
    against = {check: scales.scale_against(cohort, trait.name, check) for check in scales.checks(cohort)}
    bases = {"": Scale.VALUE} | {check: scale for check, scale in against.items() if scale != Scale.VALUE}
    # A limit keeps the meaning it was given, whatever values have been imported since.
    bases[now.check or ""] = Scale(now.scale)
    words = {Scale.VALUE: "Its value", Scale.PERCENT: "% of {}", Scale.DIFFERENCE: "Difference from {}"}
    key, spoken = f"{opened.selection.id}-{trait.id}", text.spoken(trait.name)
    name, measure, low, high, effect, weigh = st.columns(_COLUMNS, vertical_alignment="center")
    check = measure.selectbox(
        f"Limit on {spoken} measured as",
        list(bases),
        index=list(bases).index(now.check or ""),
        format_func=lambda each: words[bases[each]].format(each),
        disabled=len(bases) == 1 or not opened.may_change,
        label_visibility="collapsed",
        key=f"measure-{key}",
    )
    values = scales.on_scale(cohort, trait.name, bases[check], check)
    known = values[~np.isnan(values) & ~cohort.is_check]
    places = scales.decimals(known)
    with name:
        text.paragraph(chosen.with_arrow(trait))
    ends = [f"{end:.{places}f}" for end in (known.min(), known.max())] if len(known) else ["", ""]
    minimum, maximum = (
        place.number_input(
            f"{label} {spoken}",
            disabled=not opened.may_change,
            value=_typed(value) if check == (now.check or "") else None,
            step=10.0**-places,
            format="%g",
            placeholder=f"{word} {end}",
            label_visibility="collapsed",
            key=f"{label}-{key}-{list(bases).index(check)}",
        )
        for place, label, value, word, end in (
            (low, "Minimum", now.minimum, "lowest", ends[0]),
            (high, "Maximum", now.maximum, "highest", ends[1]),
        )
    )
    weight = weigh.number_input(
        f"Weight of {spoken}",
        disabled=not opened.may_change,
        value=_typed(settings.weights.get(trait.name)),
        step=0.5,
        format="%g",
        label_visibility="collapsed",
        key=f"Weight-{key}",
    )
    if minimum is None and maximum is None:
        return None, weight
    limit = Limit(trait.name, minimum, maximum, bases[check], check or None)
    with effect:
        _effect(opened, limits.limit_rule(cohort, limit))
    return limit, weight


def _typed(value: float | None) -> float | None:
    """Streamlit refuses a whole number in a field of decimals."""
    return None if value is None else float(value)


def _filters(opened: OpenSelection) -> dict[str, list[str]]:
    text.subheading("Keep only")
    cohort, filters = opened.cohort, {}
    columns = limits.text_columns(cohort)
    if not columns:
        text.paragraph(
            "Text columns in your file, such as market class or a major gene, can be filtered here.",
            quiet=True,
        )
    for place, column in enumerate(columns):
        now = opened.state.settings.filters.get(column, [])
        name, choice, effect = st.columns([2, 4, 2], vertical_alignment="center")
        with name:
            text.paragraph(column)
        allowed = choice.multiselect(
            f"Values to keep of {text.spoken(column)}",
            sorted({*limits.text_column(cohort, column)[0], *now}),
            now,
            format_func=lambda value: value or "(blank)",
            placeholder="Any",
            disabled=not opened.may_change,
            label_visibility="collapsed",
            key=f"filter-{opened.selection.id}-{place}",
        )
        if allowed:
            filters[column] = allowed
            with effect:
                _effect(opened, limits.filter_rule(cohort, column, allowed))
    return filters


def _cap(opened: OpenSelection) -> int | None:
    text.subheading("Cap per family")
    if not any(opened.cohort.families):
        text.paragraph("This cohort has no families. Add a family or cross column to your file.", quiet=True)
        return None
    choice, effect = st.columns([3, 1], vertical_alignment="bottom")
    cap = choice.number_input(
        "Set the rest of a family aside once this many are accepted",
        min_value=1,
        value=opened.state.settings.family_cap,
        placeholder="No cap",
        disabled=not opened.may_change,
        key=f"cap-{opened.selection.id}",
    )
    if cap:
        with effect:
            _effect(opened, limits.cap_rule(opened.cohort, opened.state, cap))
    return cap


def _effect(opened: OpenSelection, rule: limits.Rule) -> None:
    text.paragraph(counted(int(limits.set_aside(opened.cohort, opened.state, [rule]).sum()), "line"))
