"""One set of genotypes, written in every format that the product reads.

`WRITERS[name](panel, folder)` returns the file's path. `Panel.doses` counts `alternates`.
"""

import gzip
from dataclasses import dataclass, replace

import numpy as np
import xlsxwriter
from bed_reader import to_bed

IUPAC = {"AG": "R", "CT": "Y", "CG": "S", "AT": "W", "GT": "K", "AC": "M"}


@dataclass(frozen=True)
class Panel:
    lines: list
    markers: list
    doses: np.ndarray
    """Lines by markers, -1 where missing."""
    references: list
    alternates: list
    ploidy: int = 2

    def shuffled(self, seed):
        """The same genotypes with the lines in another order and some markers' alleles swapped."""
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(self.lines))
        swap = rng.random(len(self.markers)) < 0.4
        return replace(
            self,
            lines=[self.lines[i] for i in order],
            doses=np.where(swap & (self.doses >= 0), self.ploidy - self.doses, self.doses)[order],
            references=np.where(swap, self.alternates, self.references).tolist(),
            alternates=np.where(swap, self.references, self.alternates).tolist(),
        )

    def spelt(self, spell, missing):
        """Markers by lines: `spell` of each call's letters, such as "AG"."""
        return [
            [spell(ref * (self.ploidy - dose) + alt * dose) if dose >= 0 else missing for dose in column]
            for ref, alt, column in zip(self.references, self.alternates, self.doses.T.tolist(), strict=True)
        ]

    def coded(self, codes, missing):
        """Markers by lines: the code of each dose."""
        return np.array([*map(str, codes), missing], dtype=object)[self.doses.T].tolist()


def random_panel(n_lines=12, n_markers=30, ploidy=2, seed=0, missing=0.05, lines=None):
    rng = np.random.default_rng(seed)
    lines = list(lines or (f"W{seed}-{i}" for i in range(n_lines)))
    doses = rng.binomial(ploidy, rng.uniform(0.2, 0.8, n_markers), (len(lines), n_markers)).astype(np.int8)
    doses[rng.random(doses.shape, dtype=np.float32) < missing] = -1
    # Files of doses show their ploidy only by reaching it, whichever allele is counted.
    doses[:3, :3] = [[0], [ploidy // 2], [ploidy]]
    doses[1, 1] = ploidy - 1
    pairs = [rng.choice(list("ACGT"), 2, replace=False).tolist() for _ in range(n_markers)]
    markers = [f"snp{j}" for j in range(n_markers)]
    return Panel(lines, markers, doses, [p[0] for p in pairs], [p[1] for p in pairs], ploidy)


def _write(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def _by_marker(panel, cells, corner):
    return [[corner, *panel.lines], *([name, *row] for name, row in zip(panel.markers, cells, strict=True))]


def _by_line(panel, cells, corner):
    return list(zip(*_by_marker(panel, cells, corner), strict=True))


def _about(panel, cells):
    return enumerate(zip(panel.markers, panel.references, panel.alternates, cells, strict=True), 1)


def numeric(panel, folder):
    return _write(folder / "doses.csv", _by_line(panel, panel.coded(range(panel.ploidy + 1), "NA"), "line"))


def numeric_markers_in_rows(panel, folder):
    cells = panel.coded((f"{dose},0" for dose in range(panel.ploidy + 1)), "")
    return _write(folder / "doses by marker.csv", _by_marker(panel, cells, ""), ";")


def numeric_signed(panel, folder):
    header, *rows = _by_line(panel, panel.coded([-1, 0, 1], "NA"), "")
    return _write(folder / "signed.txt", [header[1:], *rows], "\t")


def numeric_workbook(panel, folder):
    path = folder / "doses.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["line", *panel.markers])
        for row, (line, doses) in enumerate(zip(panel.lines, panel.doses.tolist(), strict=True), 1):
            sheet.write_row(row, 0, [line, *(dose if dose >= 0 else None for dose in doses)])
    return path


def vcf(panel, folder, joiner="/", fields="GT", pattern="{}"):
    ploidy = panel.ploidy
    calls = [pattern.format(joiner.join("0" * (ploidy - dose) + "1" * dose)) for dose in range(ploidy + 1)]
    cells = panel.coded(calls, pattern.format(joiner.join("." * ploidy)))
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *panel.lines]
    rows = (
        [1, j, name, ref, alt, ".", "PASS", ".", fields, *row]
        for j, (name, ref, alt, row) in _about(panel, cells)
    )
    return _write(folder / "calls.vcf", [["##fileformat=VCFv4.2"], header, *rows], "\t")


def vcf_gzipped(panel, folder):
    path = folder / "calls.vcf.gz"
    path.write_bytes(gzip.compress(vcf(panel, folder, "|", "DP:GT:AD", "12:{}:5,7").read_bytes(), mtime=0))
    return path


def hapmap(panel, folder, spell=str, missing="NN"):
    header = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"
    rows = (
        [name, f"{ref}/{alt}", 1, j, "+", *["NA"] * 6, *row]
        for j, (name, ref, alt, row) in _about(panel, panel.spelt(spell, missing))
    )
    return _write(folder / "calls.hmp.txt", [header.split() + panel.lines, *rows], "\t")


def hapmap_iupac(panel, folder):
    return hapmap(panel, folder, lambda pair: IUPAC.get("".join(sorted(pair)), pair[0]), "N")


def flapjack(panel, folder):
    cells = panel.spelt(lambda pair: "/".join(dict.fromkeys(pair)), "-")
    return _write(folder / "calls.dat", [["# fjFile = GENOTYPE"], *_by_line(panel, cells, "")], "\t")


def kasp_grid(panel, folder):
    rows = _by_line(panel, panel.spelt(":".join, "Uncallable"), "DNA \\ Assay")
    control = ["NTC"] * len(rows[0])
    return _write(
        folder / "grid.csv", [["KBiosciences grid report"], ["Project number", 7], [], *rows, control]
    )


def kasp_report(panel, folder):
    rows = (
        ["P1", call, 0.5, name, line]
        for _, (name, _, _, row) in _about(panel, panel.spelt(":".join, "?"))
        for line, call in zip(panel.lines, row, strict=True)
    )
    header = ["MasterPlate", "Call", "X", "SNPID", "SubjectID"]
    return _write(folder / "report.csv", [["KBiosciences genotyping report"], [], ["Data"], header, *rows])


def _dart(path, labels, names_above, header, rows):
    stars = ["*"] * len(labels)
    return _write(path, [stars + ["Order1"] * len(header), stars + names_above, labels + header, *rows])


def dart_one_row(panel, folder):
    rows = (
        [name, j, f"5:{ref}>{alt}", 1, *row]
        for j, (name, ref, alt, row) in _about(panel, panel.coded([0, 2, 1], "-"))
    )
    wells = ["A1"] * len(panel.lines)
    return _dart(folder / "one row.csv", ["AlleleID", "CloneID", "SNP", "RepAvg"], wells, panel.lines, rows)


def dart_two_row(panel, folder):
    pairs = zip(panel.coded([1, 1, 0], "-"), panel.coded([0, 1, 1], "-"), strict=True)
    rows = []
    for j, (name, ref, alt, (first, second)) in _about(panel, pairs):
        rows += [[f"{name}-", j, "", 1, *first], [name, j, f"5:{ref}>{alt}", 1, *second]]
    wells = ["A1"] * len(panel.lines)
    return _dart(folder / "two rows.csv", ["AlleleID", "CloneID", "SNP", "RepAvg"], wells, panel.lines, rows)


def dartag_dose(panel, folder):
    cells = panel.coded(range(panel.ploidy, -1, -1), "-")
    rows = ([name, 9.5, 8.5, "chr1", j, *row] for j, (name, _, _, row) in _about(panel, cells))
    labels = ["MarkerID", "AvgCountRef", "AvgCountSnp", "Chrom", "ChromPos"]
    orders = [2_550_000 + i for i in range(len(panel.lines))]
    return _dart(folder / "allele dose.csv", labels, panel.lines, orders, rows)


def plink_raw(panel, folder):
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
    header += [f"{name}_{alt}" for name, alt in zip(panel.markers, panel.alternates, strict=True)]
    rows = (
        ["F1", line, 0, 0, 0, -9, *row] for line, *row in _by_line(panel, panel.coded(range(3), "NA"), "")[1:]
    )
    return _write(folder / "calls.raw", [header, *rows], " ")


def plink_bed(panel, folder):
    path = folder / "calls.bed"
    about = {
        "iid": panel.lines,
        "sid": panel.markers,
        "chromosome": ["1"] * len(panel.markers),
        "bp_position": range(1, len(panel.markers) + 1),
        "allele_1": panel.alternates,
        "allele_2": panel.references,
    }
    to_bed(
        path, np.where(panel.doses < 0, -127, panel.doses).astype(np.int8), properties=about, num_threads=1
    )
    return path


ANY_PLOIDY = (
    numeric,
    numeric_markers_in_rows,
    numeric_workbook,
    vcf,
    vcf_gzipped,
    hapmap,
    kasp_grid,
    kasp_report,
    dartag_dose,
)
DIPLOID = (numeric_signed, hapmap_iupac, flapjack, dart_one_row, dart_two_row, plink_raw, plink_bed)
WRITERS = {writer.__name__: writer for writer in ANY_PLOIDY + DIPLOID}
