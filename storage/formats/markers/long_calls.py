"""Reports with one row a call: LGC's KASP report, and Illumina's final report."""

from array import array

import numpy as np

from recommender.errors import UserError
from storage.formats import asides, limits, words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.header import filled
from storage.formats.markers import alleles, naming, panel
from storage.formats.markers.cells import Vocabulary
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
_SAMPLES = ("subjectid", "samplename", "sampleid", *words.LINE_HEADERS[:4], "sample")
_STRANDS = ("top", "forward", "plus", "ab", "")


def _columns(row: list[str]) -> tuple[list[int], list[int]] | None:
    """In a header: the columns that may name the sample, and those of the marker and its call or alleles."""
    if not 3 <= len(row) <= 60:
        return None
    samples = [row.index(name) for key in _SAMPLES if (name := words.find(row, [key]))]
    marker = words.find(row, naming.MARKER_HEADERS)
    if not samples or marker is None:
        return None
    pairs = ([f"allele1{strand}", f"allele2{strand}"] for strand in _STRANDS)
    for keys in (["call"], ["snpcall"], *pairs, ["genotype"], ["gt"]):
        calls = [name for key in keys if (name := words.find(row, [key]))]
        if len(calls) == len(keys):
            return samples, [row.index(name) for name in (marker, *calls)]
    return None


def recognises(sheet: Sheet, hints: Hints) -> bool:
    # LGC's calls follow sections that can be thousands of rows long.
    titled = any(words.key(row[0]).startswith(("kbiosciences", "lgcgenomics")) for row in sheet.head[:3])
    return any(_columns(row) for row in (sheet.head if not titled else (row for _, row in sheet.rows())))


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    rows = sheet.rows()
    header_row, header, (samples, columns) = next(
        (number, row, places) for number, row in rows if (places := _columns(row))
    )
    vocabulary = Vocabulary(alleles.is_call)
    vocabulary("")
    lines: dict[str, int] = {}
    markers: dict[str, int] = {}
    records = array("i")
    controls = 0
    notes: dict[int, str] = {}
    for number, row in rows:
        if filled(row) == 1 or row == header:
            notes[number] = next(filter(None, row))
            continue
        marker, *pair = (row[i] if i < len(row) else "" for i in columns)
        # Illumina's Sample Name is often left blank beside its Sample ID.
        sample = next((row[i] for i in samples if i < len(row) and row[i]), "")
        if sample.upper() in panel.CONTROLS or pair[0].upper() == "NTC" or (marker and not sample):
            controls += 1
            continue
        call = "/".join(pair) if len(pair) == 1 or "-" not in pair else ""
        if not marker or not alleles.is_call(call):
            raise UserError(
                f"{sheet.label}, row {number} lacks its marker or its call. Mend or delete the row."
            )
        records.extend(
            (
                markers.setdefault(marker, len(markers)),
                lines.setdefault(sample, len(lines)),
                int(vocabulary(call)),
            )
        )
        if number % 10_000 == 0:
            limits.check_panel(len(lines), len(markers), sheet.label)
    if not records:
        raise UserError(f"{sheet.label} has a header and no calls under it. Export it again.")
    limits.check_panel(len(lines), len(markers), sheet.label)

    spelt = alleles.spell_out(list(vocabulary.ids))
    # A:G and G:A are one genotype when repeats are compared.
    first = {tuple(sorted(found)): i for i, found in reversed(list(enumerate(spelt)))}
    marker_of, line_of, call_of = np.frombuffer(records, np.intc).reshape(-1, 3).T
    call_of = np.array([first[tuple(sorted(found))] for found in spelt], vocabulary.dtype)[call_of]
    marker_of, line_of, call_of = marker_of[call_of > 0], line_of[call_of > 0], call_of[call_of > 0]
    ids = np.zeros((len(markers), len(lines)), vocabulary.dtype)
    ids[marker_of, line_of] = call_of
    disputed = ids[marker_of, line_of] != call_of
    ids[marker_of[disputed], line_of[disputed]] = 0

    name = "Illumina final report" if len(columns) == 3 else "KASP report"
    found = alleles.count_alleles(name, list(lines), list(markers), ids, spelt)
    if header_row > 1:
        found.assumed.append(f"The header is in row {header_row}; the rows above it were skipped.")
    found.assumed.extend(
        panel.left_out([cell for at, cell in enumerate(header) if at not in (*samples, *columns)])
    )
    if notes:
        found.assumed.append(asides.describe(notes))
    if controls:
        found.assumed.append(f"{controls:,} calls of wells without DNA were left out.")
    if disputed.any():
        found.assumed.append(
            f"{disputed.sum():,} calls disagree with a repeat of their sample and count as missing."
        )
    return found
