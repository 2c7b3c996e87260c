"""The paper's figures, from the summary of one study."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from pages.components.charts import GREY, SERIES
from recommender.evaluation.cases import GROUP
from recommender.evaluation.metrics import RECALL
from recommender.evaluation.plans import EvaluationPlan
from recommender.models.registry import MODELS
from workflows.evaluation.results import CHANCE

_SCHEMES = {"A": "Earlier cohorts<br>only (A)", "B": "With part of the<br>cohort itself (B)"}


@dataclass(frozen=True, eq=False)
class Charts:
    rows: pd.DataFrame
    plan: EvaluationPlan

    def found_by_effort(self) -> Any:
        figure = self._curves("percent_reviewed", "found_by_effort")
        _mark(figure, RECALL, "90% of your picks")
        figure.update_xaxes(title="Lines reviewed", ticksuffix="%")
        return figure.update_yaxes(title="Picks found", tickformat=".0%", range=[0, 1.02])

    def by_round(self) -> Iterator[Any]:
        for measure, title in {
            "found_by_round": "Picks found",
            "reviewed_by_round": "Lines reviewed",
        }.items():
            figure = self._curves("round", measure).update_xaxes(title="Round")
            yield figure.update_yaxes(title=title, tickformat=".0%", range=[0, 1.02])

    def forward(self) -> Iterator[Any]:
        panels = (("precision", "Precision", ".0%", 1 / GROUP), ("mcc", "Matthews correlation", ".2f", 0))
        for measure, title, shape, chance in panels:
            figure = go.Figure(layout={"bargap": 0.45, "showlegend": True})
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
                    name=name,
                )
            _mark(figure, chance, "Chance")
            yield figure.update_yaxes(title=title, tickformat=shape)

    def training_size(self) -> Iterator[Any]:
        """On one scale, since the two are there to be compared."""
        top = 1.05 * max(self.rows.loc[self.rows["measure"] == "precision", "high"].max(), 1 / GROUP)
        for scheme, title in _SCHEMES.items():
            of_scheme = Charts(self.rows[self.rows["scheme"] == scheme], self.plan)
            figure = of_scheme._curves("training_lines", "precision", mode="lines+markers")
            _mark(figure, 1 / GROUP, "Chance")
            figure.update_xaxes(title=f"Decisions learnt from<br>{title.replace('<br>', ' ')}")
            yield figure.update_yaxes(title="Precision", tickformat=".0%", range=[0, top])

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

    def _curves(self, x: str, measure: str, mode: str = "lines") -> Any:
        figure = go.Figure(layout={"hovermode": "x unified", "showlegend": True})
        for name, colour, rows in self._series(measure):
            figure.add_scatter(
                x=[*rows[x], *rows[x][::-1]],
                y=[*rows["high"], *rows["low"][::-1]],
                fill="toself",
                fillcolor=f"rgba{(*hex_to_rgb(colour), 0.15)}",
                mode="none",
                hoverinfo="skip",
                legendgroup=name,
                showlegend=False,
            )
            line = {"color": colour, "width": 2.5, "dash": "dash" if colour == GREY else "solid"}
            figure.add_scatter(x=rows[x], y=rows["mean"], mode=mode, line=line, name=name, legendgroup=name)
        return figure


def _mark(figure: Any, level: float, label: str) -> None:
    line = {"color": GREY, "width": 1.5, "dash": "dot"}
    figure.add_hline(level, line=line, annotation_text=label, annotation_position="top left")
