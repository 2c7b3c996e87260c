"""Known plots, written under nonsense headers and in many shapes, are read rightly or asked about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.formats.contents import Hints
from storage.formats.registry import read_file
from tests.fields import field

TABLES = 100
WORDS = ["Zorb", "Quix", "Plim", "Vask", "Drel", "Nupo", "Gwen", "Tolk", "Fenk", "Ulmo", "Kesh", "Yarp"]
_FOOTERS = {"mean": "Mdia", "max": "Hst", "min": "Lgst"}


@dataclass
class Written:
    plots: pd.DataFrame
    """Only the columns that were written."""
    traits: dict[str, str]
    """The name in the file of each trait."""
    roles: dict[str, str]
    """By header."""
    asides: list[int]
    text: str


def write(seed):
    random = np.random.default_rng(seed)

    def chance(share):
        return random.random() < share

    sites = ["Hill", "Vale", "Coast"][: random.integers(1, 4)]
    plots = field(seed, sites, lines=random.integers(6, 15), reps=random.integers(2, 4))
    if chance(0.2):
        plots["line"] = np.tile(plots["line"][: len(plots) // len(sites)], len(sites))
    plots["height"] = plots["height"].round().astype(int)
    plots["lodging"] = random.integers(1, 10, len(plots))
    if chance(0.3):
        plots["rep"] = "R" + plots["rep"].astype(str)
    traits = ["yield", "height", "lodging"][: random.integers(1, 4)]
    design = ["line", *["location"] * (len(sites) > 1 or chance(0.5)), "rep"]
    design += ["year"] * chance(0.3) + ["plot"] * chance(0.5) + ["row", "col"] * chance(0.4)
    plots = plots[[*design, *traits]]

    nonsense = iter(random.permutation(WORDS).tolist())
    share = random.choice([0.0, 0.25, 0.5, 1.0])
    names = {name: next(nonsense) if chance(share) else name for name in [*design, *traits, "trait", "value"]}
    shown, roles = plots, {name: name for name in design} | dict.fromkeys(traits, "trait")
    if len(traits) > 1 and chance(0.3):
        shown = plots.rename(columns={each: names[each] for each in traits}).melt(design, var_name="trait")
        roles = {name: name for name in design} | {"trait": "trait_name", "value": "value"}
    if chance(0.25):
        shown = shown.sample(frac=1, random_state=seed)
    measured = [name for name in shown if name not in design]
    shown = shown[[*random.permutation(design), *measured]]

    rows = [[names[name] for name in shown], *shown.astype(str).to_numpy().tolist()]
    asides, blank, at_line = [], [""] * shown.shape[1], list(shown).index("line")
    if chance(0.2):
        asides.append(["Glim Vorte", *blank[1:]])
        rows.insert(len(rows) // 2, asides[-1])
    if chance(0.2) and "value" not in shown:
        rows.insert(1, [{"yield": "dt/ha", "height": "cm", "lodging": "1-9"}.get(name, "") for name in shown])
    if chance(0.3) and "value" not in shown:
        for statistic, label in _FOOTERS.items():
            asides.append([f"{shown[name].agg(statistic):.2f}" if name in traits else "" for name in shown])
            asides[-1][at_line] = label
            rows.append(asides[-1])
    if chance(0.3):
        rows[:0] = [["Vesk 2024 orla", *blank[1:]], blank]
    return Written(
        plots,
        {each: names[each] for each in traits},
        {names[name]: role for name, role in roles.items()},
        [number for number, row in enumerate(rows, 1) if any(row is each for each in asides)],
        "\n".join(",".join(row) for row in rows),
    )


def is_true(hints, written):
    """Whether an answer is one that the writer of the table could give."""
    left_out = {str(number) for number in written.asides} | {*_FOOTERS.values(), "Glim Vorte"}
    spans = [each for each in hints.leave_out if each not in left_out]
    alike = {"trial": "location", "env": "location"}
    return (
        all(written.roles.get(name) == alike.get(role, role) for name, role in hints.roles.items())
        and all(set(each.split("-")) <= left_out for each in spans)
        and hints.kind in (None, "plots")
        and not (hints.keep or hints.repeats)
    )


def read_and_answer(path, written):
    """The table once no question is left, and how many were asked."""
    hints, asked = Hints(), 0
    while (table := read_file(path, hints=hints)).questions:
        answers = (each.hints for question in table.questions for each in question.answers)
        true = next((each for each in answers if is_true(each, written)), None)
        assert true and asked < 8, [(each.text, each.answers) for each in table.questions]
        hints, asked = hints.plus(true), asked + 1
    return table, asked


def assert_right(table, written):
    assert (table.kind, sorted(table.traits)) == ("plots", sorted(written.traits.values()))
    found = pd.DataFrame({trait: table.traits[name] for trait, name in written.traits.items()})
    found = found.assign(line=table.lines, trial=table.labels["env"], block=table.labels["rep"])
    key = ["line", *written.traits]
    found, true = (each.sort_values(key).reset_index(drop=True) for each in (found, written.plots))
    assert found[key].to_numpy().tolist() == true[key].to_numpy().tolist()
    both = found.join(true.drop(columns=key)).drop_duplicates(key, keep=False)
    for ours, theirs in (("trial", "location"), ("block", "rep")):
        given = both.get(theirs, pd.Series(0, both.index))
        assert both[ours].nunique() == given.nunique() == len(set(zip(both[ours], given, strict=True)))


def test_any_table_of_plots_is_read_rightly_or_asked_about(tmp_path):
    questions = Counter()
    for seed in range(TABLES):
        written = write(seed)
        (path := tmp_path / f"table {seed}.csv").write_text(written.text)
        table, asked = read_and_answer(path, written)
        assert_right(table, written)
        plain = all(role in (name, "trait", "trait_name") for name, role in written.roles.items())
        questions[plain and not written.asides, bool(asked)] += 1
    assert questions[True, True] == 0 < questions[True, False], "a clean file gets no question"
    assert questions[False, False] > 0 < questions[False, True]
