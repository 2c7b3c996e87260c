"""A selection's own rules: limits on traits, filters on text, a cap per family, and a weighted index.

Each field is saved as it is left, by a callback, which runs even if the breeder is leaving the page.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.components import fields, session, text
from pages.components.selection_bar import OpenSelection, open_selection, say_why_locked
from recommender.arrays import Floats
from recommender.errors import UserError
from storage.queries.cohort_data import TraitColumn
from workflows.core.wording import counted
from workflows.selections import adjusting, limits, log, scales
from workflows.selections.settings import Limit, Scale
from workflows.shortlist import chosen

_Save = Callable[[], bool]
"""Stores what some fields hold, and tells whether that was a change."""
_COLUMNS = (2.6, 3.4, 2.2, 2.2, 1.8, 1.8)


def render() -> None:
    opened = open_selection(
        "Limits", "Lines outside a limit are set aside, where you can still see and rescue them."
    )
    say_why_locked(opened)
    summary = st.container(horizontal=True, vertical_alignment="center", key="pinned")
    with st.container(border=True, key="windows"):
        saves = _traits(opened)
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        saves += _filters(opened)
    with right.container(border=True, height="stretch"):
        saves += _cap(opened)
    _others(opened)
    unsaved = _refusals(saves)
    with summary:
        if unsaved:
            text.message(f"Not saved: {' '.join(unsaved)}", "error")
        else:
            hint = " What you type here is saved at once." * opened.may_change
            text.message(limits.summary(opened.cohort, opened.state) + hint)
        # Never disabled: a number that has just been mended arrives only with this click.
        if st.button("Review the lines", type="primary") and not unsaved:
            session.go("review")


def _as_callback(save: _Save) -> Callable[[], None]:
    """A refusal is left for `render` to tell, which tries again."""

    def callback() -> None:
        with suppress(UserError):
            save()

    return callback


def _refusals(saves: list[_Save]) -> list[str]:
    """Saves whatever still differs, since Streamlit drops a callback that the next change overtakes."""
    refusals, changed = [], False
    for save in saves:
        try:
            changed |= save()
        except UserError as error:
            refusals.append(str(error))
    if changed:
        st.rerun()
    return refusals


def _traits(opened: OpenSelection) -> list[_Save]:
    if not opened.cohort.traits:
        text.paragraph("This cohort has no traits yet. Import its results to set limits on them.", quiet=True)
        return []
    titles = ("Trait", "Limit measured as", "Minimum", "Maximum", "Sets aside", "Weight in your index")
    for column, title in zip(st.container(key="titles").columns(_COLUMNS), titles, strict=True):
        column.caption(title)
    saves: list[_Save] = []
    for shown in scales.in_order(opened.cohort, opened.state.settings):
        row = _TraitFields(opened, shown.trait)
        row.draw(shown)
        saves += [row.save_limit, row.save_weight]
    text.paragraph(
        "A line without a value passes. Weights are optional: they count per standard deviation "
        "(negative where lower is better). The ranking then starts from your index, "
        "which shows beside the learnt one.",
        quiet=True,
    )
    if not opened.cohort.is_check.any():
        text.paragraph("For a limit against a check, first mark your checks under Explore.", quiet=True)
    return saves


class _TraitFields:
    """One trait's limit and weight."""

    def __init__(self, opened: OpenSelection, trait: TraitColumn) -> None:
        self.opened, self.trait = opened, trait
        self.saved = next((each for each in opened.state.settings.limits if each.trait == trait.name), None)
        self.saved_weight = opened.state.settings.weights.get(trait.name)

    def draw(self, shown: scales.ShownTrait) -> None:
        opened, spoken = self.opened, text.spoken(self.trait.name)
        now = self.saved or Limit(self.trait.name, scale=shown.scale, check=shown.base)
        look = {"label_visibility": "collapsed", "disabled": not opened.may_change}
        saves_limit = look | {"on_change": _as_callback(self.save_limit)}
        name, measure, low, high, effect, weigh = st.columns(_COLUMNS, vertical_alignment="center")
        with name:
            text.paragraph(chosen.with_arrow(self.trait))
        with measure:
            # While a limit is being retyped there is none for a moment, and its measure must stay.
            kept = None if self.saved else st.session_state.get(self._key("measure"))
            fields.choice(
                f"Limit on {spoken} measured as",
                self._key("measure"),
                limits.measures(opened.cohort, self.trait.name),
                kept or (Scale(now.scale), now.check),
                format_func=self._measure,
                index=0,
                **saves_limit,
            )
        lowest, highest = limits.extremes(opened.cohort, self.trait.name, *self._typed("measure"))
        for place, label, value, hint in (
            (low, "Minimum", now.minimum, lowest and f"lowest {lowest}"),
            (high, "Maximum", now.maximum, highest and f"highest {highest}"),
        ):
            with place:
                fields.number(f"{label} {spoken}", self._key(label), value, placeholder=hint, **saves_limit)
        if self.saved:
            with effect:
                _effect(opened, limits.limit_rule(opened.cohort, self.saved))
        with weigh:
            save = _as_callback(self.save_weight)
            fields.number(
                f"Weight of {spoken}", self._key("Weight"), self.saved_weight, on_change=save, **look
            )

    def save_limit(self) -> bool:
        now = self.saved or Limit(self.trait.name)
        scale, base = self._typed("measure")
        values = scales.on_scale(self.opened.cohort, self.trait.name, scale, base)
        ends = self._number("Minimum", now.minimum, values), self._number("Maximum", now.maximum, values)
        limit = Limit(self.trait.name, *ends, scale, base)
        if limit == self.saved or (ends == (None, None) and not self.saved):
            return False
        return adjusting.replace_limit(self.opened.workspace, self.opened.selection, self.saved, limit)

    def save_weight(self) -> bool:
        weight = self._number("Weight", self.saved_weight, None) or None
        if weight == self.saved_weight:
            return False
        return adjusting.set_weight(self.opened.workspace, self.opened.selection, self.trait.name, weight)

    def _number(self, field: str, saved: float | None, like: Floats | None) -> float | None:
        if self._typed(field) == adjusting.as_typed(saved):
            return saved
        try:
            return adjusting.typed_number(self._typed(field), like)
        except UserError as error:
            raise UserError(f"{field} of {self.trait.name}: {error}") from None

    def _measure(self, measure: tuple[Scale, str | None]) -> str:
        unit = f" ({self.trait.unit})" if self.trait.unit and measure[0] != Scale.PERCENT else ""
        return text.capital(scales.measure(*measure)) + unit

    def _key(self, field: str) -> str:
        return f"{field}-{self.opened.selection.id}-{self.trait.name}"

    def _typed(self, field: str) -> Any:
        return st.session_state[self._key(field)]


def _filters(opened: OpenSelection) -> list[_Save]:
    text.subheading("Keep only")
    cohort, columns = opened.cohort, limits.text_columns(opened.cohort)
    if not columns:
        text.paragraph(
            "Text columns in your file, such as market class or a major gene, can be filtered here.",
            quiet=True,
        )

    def save(column: str, key: str, now: list[str]) -> bool:
        allowed = st.session_state[key]
        return allowed != now and adjusting.set_filter(opened.workspace, opened.selection, column, allowed)

    saves: list[_Save] = []
    for column in columns:
        now, key = opened.state.settings.filters.get(column, []), f"keep-{opened.selection.id}-{column}"
        saves.append(partial(save, column, key, now))
        name, choice, effect = st.columns([2, 4, 2], vertical_alignment="center")
        with name:
            text.paragraph(column)
        with choice:
            fields.choices(
                f"Values to keep of {text.spoken(column)}",
                key,
                limits.text_column(cohort, column)[0],
                now,
                format_func=lambda value: value or "(blank)",
                placeholder="Any",
                disabled=not opened.may_change,
                label_visibility="collapsed",
                on_change=_as_callback(saves[-1]),
            )
        if now:
            with effect:
                _effect(opened, limits.filter_rule(cohort, column, now))
    return saves


def _cap(opened: OpenSelection) -> list[_Save]:
    text.subheading("Cap per family")
    now, key = opened.state.settings.family_cap, f"cap-{opened.selection.id}"
    if not (now or any(opened.cohort.families)):
        text.paragraph("This cohort has no families. Add a family or cross column to your file.", quiet=True)
        return []

    def save() -> bool:
        cap = st.session_state[key]
        return cap != now and adjusting.set_cap(opened.workspace, opened.selection, cap)

    choice, effect = st.columns([3, 1], vertical_alignment="bottom")
    with choice:
        fields.count(
            "Set the rest of a family aside once this many are accepted",
            key,
            now,
            placeholder="No cap",
            disabled=not opened.may_change,
            on_change=_as_callback(save),
        )
    if now:
        with effect:
            _effect(opened, limits.cap_rule(opened.cohort, opened.state, now))
    return [save]


def _others(opened: OpenSelection) -> None:
    """What is set but has no field above, since its trait or column has gone or been joined to another."""
    for other in limits.other_rules(opened.cohort, opened.state.settings):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            text.paragraph(other.label)
            if opened.may_change and st.button("Remove", key=f"remove-{other.label}"):
                log.change_settings(opened.workspace, opened.selection, **other.without)
                st.rerun()


def _effect(opened: OpenSelection, rule: limits.Rule) -> None:
    lines = counted(int(limits.set_aside(opened.cohort, opened.state, [rule]).sum()), "line")
    text.paragraph(lines if rule.in_force else "No values to compare")
