"""Genetic gain in words, and as one printable HTML file. Its charts are inline SVG, and it has no script."""

from pathlib import Path
from typing import Any

import numpy as np

from storage.database import now
from storage.formats import words
from workflows.core.wording import counted, fixed
from workflows.core.workspace import Workspace
from workflows.exporting.report import rendered
from workflows.trials.gain import GainEstimate, genetic_gain
from workflows.trials.results import TrialResults

_WIDTH, _HEIGHT = 400, 240
_MOST_TICKS = 8


def gain_figures(results: TrialResults, estimate: GainEstimate) -> dict[str, str]:
    places, unit = results.decimals + 1, results.trait.unit
    figures = {
        f"Gain a year ({unit})" if unit else "Gain a year": fixed(estimate.per_year, places, signed=True),
        "Standard error": fixed(estimate.se, places),
    }
    if not np.isnan(estimate.percent_per_year):
        error = 100 * estimate.se / genetic_gain(results).base
        figures["Percent a year"] = f"{fixed(estimate.percent_per_year, 2, signed=True)} ± {fixed(error, 2)}"
    return figures


def gain_verdict(results: TrialResults, estimate: GainEstimate) -> str:
    low, high = (fixed(end, results.decimals + 1, signed=True) for end in (estimate.low, estimate.high))
    if estimate.low > 0 or estimate.high < 0:
        way = {1: ", which is the good direction", -1: ", which is the wrong direction", 0: ""}
        sign = int(np.sign(estimate.per_year))
        found = (
            f"New lines have been {'rising' if sign > 0 else 'falling'}{way[sign * results.trait.direction]}"
        )
    else:
        found = "These trials cannot tell the trend from none"
    against = f" Compared with {words.some(estimate.checks, 8)}." if estimate.method == "checks" else ""
    return f"{found}. The 95% interval is {low} to {high} a year.{against}"


def gain_basis(results: TrialResults) -> str:
    gain, trials = genetic_gain(results), results.trials
    count = int((trials["used"] & trials["year"].isin(gain.years)).sum())
    return (
        f"From {counted(count, 'trial')} of {min(gain.years)} to {max(gain.years)}. "
        f"Percentages are of their mean, {fixed(gain.base, results.decimals)}."
    )


def gain_page(workspace: Workspace, results: TrialResults) -> bytes:
    gain = genetic_gain(results)
    methods = [
        {
            "title": each.description,
            "figures": gain_figures(results, each),
            "verdict": gain_verdict(results, each),
            "chart": _chart(each, results.decimals),
            "rows": [
                (year, f"{row['n_lines']:,.0f}", fixed(row["value"], results.decimals))
                for year, row in each.by_year.iterrows()
            ],
        }
        for each in gain.estimates
    ]
    return rendered(
        Path(__file__).with_suffix(".html"),
        programme=workspace.programme,
        trait=results.title,
        made_at=now(),
        basis=gain_basis(results),
        methods=methods,
        width=_WIDTH,
        height=_HEIGHT,
        notes=[*gain.notes, *(question.text for question in results.questions), *results.data_notes],
    )


def _chart(estimate: GainEstimate, places: int) -> dict[str, Any]:
    known = estimate.by_year.dropna()
    years, values = known.index.to_numpy(), known[["value", "fitted"]].to_numpy()
    span = values.min(), values.max()
    x = np.interp(years, (years[0], years[-1]), (20, _WIDTH - 20)).round(1)
    dots, line = np.interp(values, span, (_HEIGHT - 20, 20)).round(1).T
    levels = np.linspace(*span, 3)
    return {
        "dots": list(zip(x, dots, strict=True)),
        "line": " ".join(f"{across},{up}" for across, up in zip(x, line, strict=True)),
        "years": list(zip(x, years, strict=True))[:: -(-len(years) // _MOST_TICKS)],
        "levels": [(np.interp(each, span, (_HEIGHT - 20, 20)), fixed(each, places)) for each in levels],
    }
