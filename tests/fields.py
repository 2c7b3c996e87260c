"""Small made-up trials whose plots are known, to write out in many ways."""

import numpy as np
import pandas as pd


def field(seed, sites=("Hill",), lines=8, reps=2, first_line=0, year=2024):
    """A row for each plot. Every site has its own randomisation, and plot numbers start anew at each."""
    random = np.random.default_rng(seed)
    rows = [
        {"line": f"W{first_line + line:02}", "location": site, "year": year, "rep": rep + 1}
        | {"plot": 101 + rep * lines + at, "row": 2 * rep + at % 2 + 1, "col": at // 2 + 1}
        for site in sites
        for rep in range(reps)
        for at, line in enumerate(random.permutation(lines))
    ]
    size = len(rows)
    return pd.DataFrame(rows).assign(
        **{"yield": random.normal(60, 8, size).round(2), "height": random.normal(90, 9, size).round(1)}
    )


def csv(plots, columns=None):
    return plots[columns.split() if columns else plots.columns].to_csv(index=False)
