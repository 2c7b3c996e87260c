"""VCF of any ploidy. Calls come from GT, or from DS in a file without GT, and count the first ALT allele."""

import gzip
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import compress, islice
from pathlib import Path

import numpy as np

from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING, from_doses
from storage.formats import limits, text, words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import without_trailing_blanks
from storage.formats.markers import numeric, panel, positions, vcf_depths
from storage.formats.markers.cells import Cells, Vocabulary, read_cells
from storage.formats.sheet import Sheet
from storage.formats.sifting import uneven_row

KIND: FileKind = "markers"
_LABELS = 9
_GENOTYPE = re.compile(r"[/|]?(?:\d{1,4}|\.|-1?)(?:[/|](?:\d{1,4}|\.|-1?)){0,23}|NA|")
_PASSES = ("PASS", ".", "", "0", "NA")
_ABSENT = 1000
"""A part that no cell has."""


def recognises(sheet: Sheet, hints: Hints) -> bool:
    return any(row[0].lstrip('"').upper().startswith(("##FILEFORMAT=VCF", "#CHROM")) for row in sheet.head)


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    sheet, header_row, names, fields = _header(sheet)
    if "GT" in fields or "DS" not in fields:
        found = _read(sheet, header_row, names, "GT", hints)
        if found.missing_share < 1 or "DS" not in fields:
            return found
    return _read(sheet, header_row, names, "DS", hints)


def refuse_binary(path: Path, file: str) -> None:
    start = text.signature(path)
    if start.startswith(b"\x1f\x8b"):
        with gzip.open(path) as stream:
            start = stream.read(4)
    if start.startswith((b"BCF\x02", b"BCF\x04")):
        raise UserError(
            f"{file} is BCF, the binary form of VCF. Ask the lab for the VCF, or make it with: "
            "bcftools view -Oz -o calls.vcf.gz FILE.bcf"
        )


def _read(sheet: Sheet, header_row: int, names: list[str], source: str, hints: Hints) -> Genotypes:
    fields: set[str] = set()

    def read_field(wanted: tuple[str, ...], meaning: Callable[[str], float], kept_labels: int) -> Cells:
        @cache
        def part(listed: str) -> int | None:
            keys = listed.split(":")
            fields.update(keys)
            at = next((keys.index(key) for key in wanted if key in keys), _ABSENT)
            return None if (at, len(keys)) == (0, 1) else at

        return read_cells(
            sheet, header_row, names, _LABELS, meaning, lambda labels: part(labels[8]), kept_labels, name_at=2
        )

    vocabulary = Vocabulary(_GENOTYPE.fullmatch)
    cells = read_field((source,), vocabulary if source == "GT" else _first_dose, kept_labels=7)
    markers = [
        name if name not in ("", ".") else pos and f"{chrom}_{pos}" for chrom, pos, name, *_ in cells.labels
    ]
    panel.check_names(names, _LABELS, markers, cells.row_numbers, sheet.label)
    if source == "GT":
        found = _from_genotypes(cells, list(vocabulary.ids), names[_LABELS:], markers)
        if fields & {"DP", "AD"} and found.missing_share < 1:
            depths = read_field(("DP", "AD"), vcf_depths.has_no_reads, kept_labels=0)
            unread = depths.matrix(np.asarray, transposed=True, dtype=bool)
            found = vcf_depths.without_unread(found, unread, has_doses=bool(fields & {"DS", "GP"}))
    else:
        ploidy = numeric.ploidy_of(float(np.nanmax(cells.tally()[0], initial=0)), hints, sheet.label)
        calls = cells.matrix(lambda doses: from_doses(np.clip(doses, 0, ploidy), ploidy), transposed=True)
        found = Genotypes("VCF", names[_LABELS:], markers, calls, ploidy, *panel.shares(calls, ploidy))
        found.assumed.append(f"The file has no calls in GT, so DS was read, with ploidy {ploidy}.")
    found.assumed.extend(cells.assumed)
    found, records = _passing(found, cells.labels)
    alternatives = [record[4].upper().split(",") for record in records]
    if several := sum(len(listed) > 1 for listed in alternatives):
        found.assumed.append(f"{several:,} markers have more than two alleles; the first ALT is counted.")
    return replace(
        found,
        counted=[listed[0].strip(".") for listed in alternatives],
        other=[record[3].upper().strip(".") for record in records],
        positions=positions.positions_of([each[0] for each in records], (), [each[1] for each in records]),
    )


def _passing(found: Genotypes, records: list[list[str]]) -> tuple[Genotypes, list[list[str]]]:
    """Without the markers that the lab's own filters failed."""
    passes = [record[6].upper() in _PASSES for record in records]
    if all(passes):
        return found, records
    reasons = Counter(record[6] for record in records if record[6].upper() not in _PASSES)
    why = words.some(f"{reason} ({count:,})" for reason, count in reasons.most_common())
    if not any(passes):
        found.assumed.append(f"No marker has PASS under FILTER, so that column was not applied: {why}.")
        return found, records
    failed = words.some(name for name, passed in zip(found.markers, passes, strict=True) if not passed)
    found.assumed.append(f"Markers left out for failing the file's FILTER, as {why}: {failed}.")
    calls = found.calls.compress(passes, axis=1)
    missing, het = panel.shares(calls, found.ploidy)
    markers = list(compress(found.markers, passes))
    found = replace(found, markers=markers, calls=calls, missing_share=missing, het_share=het)
    return found, list(compress(records, passes))


def _header(sheet: Sheet) -> tuple[Sheet, int, list[str], list[str]]:
    """The sheet with the header's separator, the header's row and cells, and the first record's FORMAT."""
    lines = enumerate(sheet.lines(), 1)
    for number, line in lines:
        if line.lstrip(b' \t"').upper().startswith((b"#CHROM", b"CHROM")):
            # Commas and semicolons abound in records, and spaces in names.
            separator = "\t" if b"\t" in line else text.find_separator([line])
            after = next((row for _, row in lines if row.strip()), b"")
            if after.startswith(b"POS\t") and not line.startswith(b"#CHROM\tPOS"):
                return _header(_turned(sheet, number))
            header, record = (
                [cell.strip(' "\r\n') for cell in row.decode().split(separator)] for row in (line, after)
            )
            if [cell.upper() for cell in header[1:5]] != ["POS", "ID", "REF", "ALT"]:
                break
            fields = record[8].split(":") if len(record) > 8 else []
            return replace(sheet, separator=separator), number, without_trailing_blanks(header), fields
    raise UserError(
        f"{sheet.label} starts as a VCF but has no row of #CHROM, POS, ID, REF and ALT. Export it again."
    )


def _turned(sheet: Sheet, header_row: int) -> Sheet:
    """Breedbase keeps VCFs on their side, with a row for each sample."""
    rows: list[list[bytes]] = []
    for number, line in islice(enumerate(sheet.lines(), 1), header_row - 1, None):
        if line.strip():
            rows.append(line.strip().split(b"\t"))
            limits.check(len(rows) * len(rows[0]), limits.TABLE_CELLS, "calls on their side", sheet.label)
            if len(rows[-1]) != len(rows[0]):
                raise uneven_row(sheet, number, len(rows[-1]), len(rows[0]))
    return replace(sheet, lines=lambda: map(b"\t".join, zip(*rows, strict=True)))


def _first_dose(cell: str) -> float:
    return numeric.dose(cell.partition(",")[0])


def _from_genotypes(cells: Cells, genotypes: list[str], lines: list[str], markers: list[str]) -> Genotypes:
    # A half call such as 0/. gives no dose.
    spelt = [[] if "." in cell or "-" in cell else re.findall(r"\d+", cell) for cell in genotypes]
    codes = np.array([round(FULL * found.count("1") / len(found)) if found else MISSING for found in spelt])
    ids, counts = cells.tally()
    totals = np.bincount(ids.astype(int), counts)
    by_ploidy: Counter[int] = Counter()
    for found, total in zip(spelt, totals, strict=True):
        by_ploidy[len(found)] += int(total)
    missing = by_ploidy.pop(0, 0)
    mixed = sum(total for found, total in zip(spelt, totals, strict=True) if len(set(found)) > 1)
    return Genotypes(
        "VCF",
        lines,
        markers,
        cells.matrix(lambda values: codes[values.astype(int)], transposed=True),
        ploidy=max(by_ploidy, key=lambda ploidy: by_ploidy[ploidy], default=2),
        missing_share=missing / float(totals.sum()),
        het_share=float(mixed) / max(1, by_ploidy.total()),
    )
