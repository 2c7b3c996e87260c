"""Filling gaps in marker calls from linked markers and from relatives.

A line's calls are taken as Gaussian, with the covariance between markers that the other lines show, and
a gap gets its mean given the line's known calls. That is ridge regression on the linked markers and,
equally, a weighted mean of the lines that share them. No map is needed: markers are grouped by correlation.
"""

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.genomics.doses import FULL, MISSING, centred
from recommender.threads import side_by_side

_SHRINKAGE = 0.1
"""The ridge penalty, as a share of the summed variance of the markers in a group."""
_GROUP = 200
"""Markers that are imputed together. More of them add time and noise."""
_STRETCH = 6000
"""Groups are sought among this many neighbouring markers of the file, which keeps time linear."""
_GROUPING_LINES = 400
_LEVELLED_SHARE = 0.2
_FEW_GAPS = 0.005
"""With a smaller share missing, a second pass changes nothing."""
_MOST_PREDICTORS = 1000
_ROWS_AT_ONCE = 1000
"""Few enough to stay in the processor's cache."""


def impute(calls: Calls, places: Ints | None = None) -> Calls:
    """`places` gives each marker's place in its file, where the columns are in another order."""
    if calls.max(initial=0) < MISSING:
        return calls
    filled = calls.copy()
    in_file = np.arange(calls.shape[1]) if places is None else np.argsort(places)
    sample = calls[:: -(-len(calls) // _GROUPING_LINES)]
    stretches = map(np.sort, _cut(in_file, _STRETCH))
    groups = [group for each in stretches for group in _cut(each[_chain(sample[:, each])], _GROUP)]
    imputed = side_by_side(lambda group: _impute_group(calls.take(group, axis=1)), groups)
    for group, (rows, columns, values) in zip(groups, imputed, strict=True):
        filled[rows, group[columns]] = values
    return filled


def extend(core: Calls, extra: Calls, rows: Ints, places: Ints) -> Calls:
    """Complete markers that only the lines in `rows` were tested for, given all lines' complete `core`."""
    tested = impute(extra[rows], places)
    targets, means = centred(tested)
    predictors = centred(core[:, :: max(-(-core.shape[1] // _MOST_PREDICTORS), 1)])[0]
    predictors -= predictors[rows].mean(axis=0)
    effects = _precision(predictors[rows]) @ (predictors[rows].T @ targets)
    filled = np.empty_like(extra)
    for group in _cut(np.arange(extra.shape[1]), _GROUP):
        filled[:, group] = _coded(predictors @ effects[:, group] + means[group])
    filled[rows] = tested
    return np.where(extra == MISSING, filled, extra)


def _cut(items: Ints, most: int) -> list[Ints]:
    return np.array_split(items, -(-len(items) // most))


def _chain(calls: Calls) -> Ints:
    """An order in which linked markers lie together: each is the most like those just before it."""
    count = calls.shape[1]
    if count <= _GROUP:
        return np.arange(count)
    values = centred(calls)[0]
    # Families make unlinked markers correlate too. Levelling the largest components leaves the linkage.
    sizes, axes = np.linalg.eigh(values @ values.T)
    sizes = np.maximum(sizes, 1e-3)
    level = sizes[-1 - int(_LEVELLED_SHARE * len(sizes))]
    values = (axes * np.sqrt(np.minimum(level / sizes, 1))).T @ values
    values /= np.maximum(np.linalg.norm(values, axis=0), 1e-6)
    likeness = values.T @ values
    likeness *= likeness
    pull = np.zeros(count, dtype=np.float32)
    order = np.empty(count, dtype=int)
    for step in range(count):
        order[step] = marker = pull.argmax()
        pull *= 0.95
        pull += likeness[marker]
        pull[marker] = -np.inf
    return order


def _impute_group(calls: Calls) -> tuple[Ints, Ints, Calls]:
    """The row, the column and the call of each gap."""
    rows, columns = np.divmod(np.flatnonzero(calls == MISSING), calls.shape[1])
    values, means = centred(calls)
    lowest, highest = -1 - means[columns], 1 - means[columns]
    # The first pass sees the gaps as marker means, which weakens the covariances.
    for _ in range(1 + (len(rows) > _FEW_GAPS * calls.size) if len(rows) else 0):
        steps = _steps(values, rows, columns, _precision(values))
        values[rows, columns] = np.clip(values[rows, columns] + steps, lowest, highest)
    return rows, columns, _coded(values[rows, columns] + means[columns])


def _precision(values: Floats) -> Floats:
    scatter = values.T @ values
    scatter[np.diag_indices_from(scatter)] += _SHRINKAGE * np.trace(scatter) / len(values) + 1e-3
    return np.linalg.inv(scatter)


def _steps(values: Floats, rows: Ints, columns: Ints, precision: Floats) -> Floats:
    """What takes each gap to its mean given the rest of its row. The gaps come row by row.

    With Q the precision and u = Qx, taking row x itself out of the covariance is a rank-one change
    (Sherman-Morrison). The step for gaps g is then -z / (1 - x'u + u_g'z), where Q_gg z = u_g.
    """
    gappy, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
    place = np.repeat(np.arange(len(gappy)), counts)
    pulls, slack = np.empty(len(rows), values.dtype), np.empty(len(gappy), values.dtype)
    for part in _cut(np.arange(len(gappy)), _ROWS_AT_ONCE):
        own = values[gappy[part]]
        pulled, gaps = own @ precision, slice(firsts[part[0]], firsts[part[-1]] + counts[part[-1]])
        slack[part] = np.maximum(1 - np.einsum("ij,ij->i", pulled, own), 1e-4)
        pulls[gaps] = pulled[place[gaps] - part[0], columns[gaps]]
    steps = np.empty_like(pulls)
    # Rows with equally many gaps are solved as one stack.
    for count in np.unique(counts):
        for stack in _cut(np.flatnonzero(counts == count), max(2_000_000 // count**2, 1)):
            at = firsts[stack, None] + np.arange(count)
            pull, markers = pulls[at], columns[at]
            blocks = precision.take(markers[:, :, None] * len(precision) + markers[:, None, :])
            solved = np.linalg.solve(blocks, pull[..., None])[..., 0]
            steps[at] = -solved / (slack[stack] + (pull * solved).sum(axis=1))[:, None]
    return steps


def _coded(values: Floats) -> Calls:
    coded: Calls = np.rint((np.clip(values, -1, 1) + 1) * (FULL // 2)).astype(np.uint8)
    return coded
