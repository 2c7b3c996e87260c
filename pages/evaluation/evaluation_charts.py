"""The paper's figures, from the summary of one study."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from pages.components.charts import GREY, SERIES
from recommender.evaluation.cases import GROUP
from recommender.evaluation.metrics import RECALL
from recommender.evaluation.plans import EvaluationPlan
from recommender.models.registry import MODELS
from workflows.evaluation.results import CHANCE

_SCHEMES = {"A": "Earlier cohorts only (A)", "B": "With part of the cohort itself (B)"}


@dataclass(frozen=True, eq=False)
class Charts:
    rows: pd.DataFrame
    plan: EvaluationPlan

    def found_by_effort(self) -> Any:
        figure = make_subplots()
        self._curves(figure, 1, "percent_reviewed", "found_by_effort")
        _mark(figure, 1, RECALL, "90% of your picks")
        figure.update_xaxes(title="Lines reviewed", ticksuffix="%")
        return figure.update_yaxes(title="Picks found", tickformat=".0%", range=[0, 1.02])

    def by_round(self) -> Any:
        figure = make_subplots(cols=2, horizontal_spacing=0.09)
        for column, (measure, title) in enumerate(
            {"found_by_round": "Picks found", "reviewed_by_round": "Lines reviewed"}.items(), start=1
        ):
            self._curves(figure, column, "round", measure)
            figure.update_yaxes(title=title, tickformat=".0%", range=[0, 1.02], col=column)
        return figure.update_xaxes(title="Round")

    def forward(self) -> Any:
        figure = make_subplots(cols=2, horizontal_spacing=0.09)
        panels = (("precision", "Precision", ".0%", 1 / GROUP), ("mcc", "Matthews correlation", ".2f", 0))
        for column, (measure, title, shape, chance) in enumerate(panels, start=1):
            for name, colour, rows in self._series(measure, with_chance=False):
                figure.add_bar(
                    x=rows["scheme"].map(_SCHEMES),
                    y=rows["mean"],
                    error_y={
                        "array": rows["high"] - rows["mean"],
                        "arrayminus": rows["mean"] - rows["low"],
                        "color": GREY,
                    },
                    marker_color=colour,
                    **_placed(name, column),
                )
            _mark(figure, column, chance, "Chance")
            figure.update_yaxes(title=title, tickformat=shape, col=column)
        return figure.update_layout(bargap=0.45, showlegend=True)

    def training_size(self) -> Any:
        figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
        for column, (scheme, title) in enumerate(_SCHEMES.items(), start=1):
            of_scheme = Charts(self.rows[self.rows["scheme"] == scheme], self.plan)
            of_scheme._curves(figure, column, "training_lines", "precision", mode="lines+markers")
            _mark(figure, column, 1 / GROUP, "Chance")
            figure.update_xaxes(title=f"Decisions learnt from<br>{title}", col=column)
        figure.update_yaxes(title="Precision", col=1)
        return figure.update_yaxes(tickformat=".0%", rangemode="tozero")

    def _series(self, measure: str, *, with_chance: bool = True) -> Iterator[tuple[str, str, pd.DataFrame]]:
        """Name, colour and rows of each model and kind of predictors. Colours agree between charts."""
        contenders = list(product(self.plan.models, self.plan.predictors))
        measured = self.rows[self.rows["measure"] == measure]
        for (model, predictors), rows in measured.groupby(["model", "predictors"], sort=False):
            name = MODELS[str(model)].label
            if model != CHANCE:
                colour = SERIES[contenders.index((str(model), str(predictors)))]
                yield name + (f", {predictors}" if len(self.plan.predictors) > 1 else ""), colour, rows
            elif with_chance:
                yield name, GREY, rows

    def _curves(self, figure: Any, column: int, x: str, measure: str, mode: str = "lines") -> None:
        for name, colour, rows in self._series(measure):
            place = _placed(name, column)
            figure.add_scatter(
                x=[*rows[x], *rows[x][::-1]],
                y=[*rows["high"], *rows["low"][::-1]],
                fill="toself",
                fillcolor=f"rgba{(*hex_to_rgb(colour), 0.15)}",
                mode="none",
                hoverinfo="skip",
                **place | {"showlegend": False},
            )
            line = {"color": colour, "width": 2.5, "dash": "dash" if colour == GREY else "solid"}
            figure.add_scatter(x=rows[x], y=rows["mean"], mode=mode, line=line, **place)
        figure.update_layout(hovermode="x unified", showlegend=True)


def _placed(name: str, column: int) -> dict[str, Any]:
    return {"name": name, "legendgroup": name, "showlegend": column == 1, "row": 1, "col": column}


def _mark(figure: Any, column: int, level: float, label: str) -> None:
    line = {"color": GREY, "width": 1.5, "dash": "dot"}
    figure.add_hline(
        level, row=1, col=column, line=line, annotation_text=label, annotation_position="top left"
    )
