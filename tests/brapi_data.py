"""What the tests' BrAPI server holds: a small simulated programme, which can be written as files too."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

UNITS = {"yield": "t/ha", "height": "cm"}


@dataclass
class ServerHoldings:
    studies: dict[str, tuple[str, str, int]]
    """By id: name, location and year."""
    plots: list[dict]
    """id, study, line (an id), check, rep, block, row, col, level, and values as (trait, value, time)."""
    names: dict[str, str]
    """Of the lines, by id."""
    parents: dict[str, tuple[str | None, str | None]]
    doses: np.ndarray
    """Markers by the lines of `names`, in their order; -1 where missing."""
    lists: list[dict] = field(default_factory=list)
    projects: list[dict] = field(default_factory=list)
    crosses: list[dict] = field(default_factory=list)

    def write_files(self, folder):
        rows = [
            {
                "env": self.studies[plot["study"]][0],
                "location": self.studies[plot["study"]][1],
                "year": self.studies[plot["study"]][2],
                "line": self.names[plot["line"]],
                "female": self.parents[plot["line"]][0],
                "male": self.parents[plot["line"]][1],
                "is_check": int(plot["check"]),
            }
            | {name: plot[name] for name in ("rep", "block", "row", "col")}
            | {trait: value for trait, value, _ in plot["values"]}
            for plot in self.plots
            if plot["level"] == "plot"
        ]
        pd.DataFrame(rows).to_csv(folder / "plots.csv", index=False)
        header = [
            "#CHROM",
            "POS",
            "ID",
            "REF",
            "ALT",
            "QUAL",
            "FILTER",
            "INFO",
            "FORMAT",
            *self.names.values(),
        ]
        calls = np.array(["0/0", "0/1", "1/1", "./."])[self.doses]
        records = [
            [f"chr{at % 3 + 1}", str(100 * at + 1), f"snp{at}", "A", "G", ".", ".", ".", "GT", *row]
            for at, row in enumerate(calls)
        ]
        (folder / "calls.vcf").write_text(
            "\n".join(["##fileformat=VCFv4.2", *map("\t".join, [header, *records])])
        )
        return [folder / "plots.csv", folder / "calls.vcf"]


def simulate_holdings(lines=24, studies=3, markers=60, entries=None, seed=0, traits=tuple(UNITS)):
    """Each study has two replicates of `entries` lines, of which the first two are checks."""
    rng, entries = np.random.default_rng(seed), entries or lines
    names = {f"g{at}": ["Alba", "Corin"][at] if at < 2 else f"WW-{at:04d}" for at in range(lines)}
    parents = {
        own: (f"Mother {at % 4}", f"Father {at % 3}" if at % 7 else None) for at, own in enumerate(names)
    }
    parents |= {"g0": (None, None), "g1": (None, None)}
    doses = rng.choice(np.array([0, 1, 2, -1], np.int8), (markers, lines), p=[0.55, 0.05, 0.38, 0.02])
    merit = np.maximum(doses[:60], 0).T @ rng.normal(0, 0.07, min(markers, 60))
    described = {
        f"s{at}": (f"Yield trial {at} {2023 + at % 2}", f"Site {at}", 2023 + at % 2) for at in range(studies)
    }
    plots = []
    for number, study in enumerate(described):
        sown = [0, 1, *(2 + (number * (entries - 2) + np.arange(entries - 2)) % (lines - 2)).tolist()]
        for rep in (1, 2):
            for place, line in enumerate(rng.permutation(sown).tolist()):
                measured = {
                    "yield": 7 + number % 3 + merit[line] + rng.normal(0, 0.3),
                    "height": 90 + line % 9 + rng.normal(0, 2),
                }
                plots.append(
                    {
                        "id": f"u{len(plots)}",
                        "study": study,
                        "line": f"g{line}",
                        "check": line < 2,
                        "level": "plot",
                    }
                    | {
                        "rep": rep,
                        "block": place // 6 + 1,
                        "row": (rep - 1) * -(-entries // 6) + place // 6 + 1,
                        "col": place % 6 + 1,
                    }
                    | {"values": [(trait, f"{measured[trait]:.2f}", None) for trait in traits]}
                )
    return ServerHoldings(described, plots, names, parents, doses)


def study_row(held, own):
    name, location, year = held.studies[own]
    row = {"studyDbId": own, "studyName": name, "locationName": location, "seasons": [f"season{year % 10}"]}
    # The first lies outside any trial.
    return row | ({} if own == "s0" else {"trialDbId": "t1", "trialName": "Winter wheat"})


def unit_row(held, plot):
    levels = [{"levelName": name, "levelCode": str(plot[name])} for name in ("rep", "block")]
    position = {
        "entryType": "CHECK" if plot["check"] else "TEST",
        "observationLevel": {"levelName": plot["level"], "levelCode": plot["id"][1:]},
        "observationLevelRelationships": levels,
        "positionCoordinateX": str(plot["col"]),
        "positionCoordinateXType": "GRID_COL",
        "positionCoordinateY": str(plot["row"]),
        "positionCoordinateYType": "GRID_ROW",
    }
    return {
        "observationUnitDbId": plot["id"],
        "observationUnitName": f"{plot['study']}-{plot['id']}",
        "studyDbId": plot["study"],
        "germplasmDbId": plot["line"],
        "germplasmName": held.names[plot["line"]],
        "observationUnitPosition": position,
    }


def observation_row(plot, at):
    trait, value, time = plot["values"][at]
    return {
        "observationDbId": f"{plot['id']}-{at}",
        "observationUnitDbId": plot["id"],
        "studyDbId": plot["study"],
        "observationVariableDbId": f"v-{trait}",
        "observationVariableName": trait,
        "value": value,
    } | ({"observationTimeStamp": time} if time else {})


def variable_row(trait):
    return {
        "observationVariableDbId": f"v-{trait}",
        "observationVariableName": trait,
        "method": {"methodName": "Measured"},
        "trait": {"traitName": trait},
        "scale": {"scaleDbId": trait, "scaleName": "Plain", "units": UNITS[trait]},
    }


def germplasm_row(held, own, pedigree=False):
    row = {
        "germplasmDbId": own,
        "germplasmName": held.names[own],
        "germplasmPUI": own,
        "commonCropName": "Wheat",
    }
    return row | ({"pedigree": "/".join(each or "NA" for each in held.parents[own])} if pedigree else {})


def pedigree_row(held, own):
    named = zip(held.parents[own], ("FEMALE", "MALE"), strict=True)
    parents = [
        {"germplasmDbId": name or "", "germplasmName": name or "NA", "parentType": role}
        for name, role in named
    ]
    return germplasm_row(held, own) | {"parents": parents[::-1]}


def variant_row(at):
    return {
        "variantDbId": f"m{at}",
        "variantNames": [f"snp{at}"],
        "variantSetDbId": ["chip"],
        "referenceName": f"chr{at % 3 + 1}",
        "start": 100 * at + 1,
        "referenceBases": "A",
        "alternateBases": ["G"],
    }
