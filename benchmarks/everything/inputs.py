"""The files that a breeder would bring, at each size. All but the potato programme are simulated."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import to_bed

from benchmarks.programmes import SHARED
from recommender.genomics.doses import FULL
from recommender.simulation import Design, SimulatedProgramme, simulate
from workflows.importing.demo import simulated_plots

TEN_TIMES = Design(sizes=(6750, 6750, 6750, 6750, 20000))
DESIGNS = {
    "200": Design(sizes=(40,) * 5),
    "paper": Design(),
    "lines": TEN_TIMES,
    "markers": Design(markers=22190),
}
SIZES = {
    "200": "200 lines",
    "potato": "Potato (real)",
    "paper": "4,674 × 2,219",
    "lines": "47,000 × 2,219",
    "markers": "4,674 × 22,190",
}
GAPS = 0.02
TRAIT = "Grain yield"


@dataclass(frozen=True)
class Inputs:
    """The last of `cohorts` waits for its decisions."""

    cohorts: list[str]
    lines: Path
    markers: Path
    plots: Path | None
    other_formats: dict[str, Callable[[], Path]]
    """Each writes its file when called, so that one is on disk at a time."""


def write_inputs(size: str, folder: Path, seed: int) -> Inputs:
    if size == "potato":
        source = SHARED / "decisions" / "potato"
        table = pd.read_csv(source / "lines.csv", dtype=str, keep_default_na=False)
        return Inputs(*_write_lines(table, folder), source / "markers.csv.gz", None, {})
    programme = simulate(DESIGNS[size], seed)
    traits = [trait.name for trait in programme.traits]
    table = pd.concat(
        pd.DataFrame(
            {"line": each.names, "cohort": year, "family": each.families, "selected": each.selected * 1}
        ).join(pd.DataFrame(each.gebvs.round(3), columns=traits))
        for year, each in programme.cohorts.items()
    )
    formats = _Formats(programme, table.line.tolist(), folder, seed)
    others = {
        "VCF": formats.vcf,
        "HapMap": formats.hapmap,
        "DArT": formats.dart,
        "letter grid": formats.letters,
        "PLINK .raw": formats.raw,
        "PLINK .bed": formats.bed,
    }
    return Inputs(*_write_lines(table, folder), formats.numeric(), _write_plots(programme, folder), others)


def _write_lines(table: pd.DataFrame, folder: Path) -> tuple[list[str], Path]:
    cohorts = sorted(table.cohort.unique())
    table.assign(selected=table.selected.astype(str).where(table.cohort != cohorts[-1], "")).to_csv(
        folder / "lines.csv", index=False
    )
    return cohorts, folder / "lines.csv"


def _write_plots(programme: SimulatedProgramme, folder: Path) -> Path:
    plots = simulated_plots(programme)
    columns = {"line": plots.lines, "is_check": np.array(plots.checks, dtype=int)}
    trials = [plots.trials[env] for env in plots.labels["env"]]
    columns |= {"env": plots.labels["env"]}
    columns |= {name: [getattr(trial, name) for trial in trials] for name in ("location", "year")}
    columns |= {name: np.asarray(values, dtype=int) for name, values in plots.numbers.items()}
    pd.DataFrame(columns | plots.traits).to_csv(folder / "plots.csv", index=False)
    return folder / "plots.csv"


class _Formats:
    """Writers quick enough for a hundred million calls: the cells of a format are all as wide."""

    def __init__(self, programme: SimulatedProgramme, lines: list[str], folder: Path, seed: int) -> None:
        self._lines, self._markers, self._folder = lines, list(programme.markers), folder
        calls = np.concatenate([each.calls for each in programme.cohorts.values()])
        self._doses = (calls // (FULL // 2)).astype(np.int8)
        self._doses[np.random.default_rng(seed).random(calls.shape, dtype=np.float32) < GAPS] = -1

    def numeric(self) -> Path:
        header = ",".join(["line", *self._markers])
        return self._grid("markers.csv", header, self._lines, self._doses, [",0", ",1", ",2", ",-"])

    def letters(self) -> Path:
        header = ",".join(["line", *self._markers])
        return self._grid("letters.csv", header, self._lines, self._doses, [",AA", ",AG", ",GG", ",--"])

    def raw(self) -> Path:
        header = " ".join(["FID IID PAT MAT SEX PHENOTYPE", *(f"{name}_G" for name in self._markers)])
        labels = (f"F {line} 0 0 0 -9" for line in self._lines)
        return self._grid("calls.raw", header, labels, self._doses, [" 0\0", " 1\0", " 2\0", " NA"])

    def vcf(self) -> Path:
        fields = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"
        header = "##fileformat=VCFv4.2\n" + "\t".join([*fields.split(), *self._lines])
        labels = (f"1\t{at}\t{name}\tA\tG\t.\t.\t.\tGT" for at, name in enumerate(self._markers, 1))
        return self._grid("calls.vcf", header, labels, self._doses.T, ["\t0/0", "\t0/1", "\t1/1", "\t./."])

    def hapmap(self) -> Path:
        fields = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"
        header = "\t".join([*fields.split(), *self._lines])
        labels = (f"{name}\tA/G\t1\t{at}\t+" + "\tNA" * 6 for at, name in enumerate(self._markers, 1))
        return self._grid("calls.hmp.txt", header, labels, self._doses.T, ["\tAA", "\tAG", "\tGG", "\tNN"])

    def dart(self) -> Path:
        header = "*,*,*,*" + ",A1" * len(self._lines) + "\nAlleleID,CloneID,SNP,RepAvg,"
        labels = (f"{name},{at},5:A>G,1" for at, name in enumerate(self._markers, 1))
        cells = [",0", ",2", ",1", ",-"]
        return self._grid("dart.csv", header + ",".join(self._lines), labels, self._doses.T, cells)

    def bed(self) -> Path:
        doses = np.where(self._doses < 0, np.int8(-127), self._doses)
        to_bed(self._folder / "calls.bed", doses, properties={"iid": self._lines, "sid": self._markers})
        return self._folder / "calls.bed"

    def _grid(
        self, name: str, header: str, labels: Iterable[str], doses: np.ndarray, cells: Sequence[str]
    ) -> Path:
        spelling = np.array(cells, dtype=bytes)
        with (self._folder / name).open("wb") as file:
            file.write(header.encode() + b"\n")
            for label, row in zip(labels, doses, strict=True):
                file.write(label.encode() + spelling[row].tobytes().replace(b"\0", b"") + b"\n")
        return self._folder / name
