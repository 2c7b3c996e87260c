"""From calls spelt in letters to doses of each marker's rarer allele."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from recommender.arrays import Ints
from recommender.genomics.doses import FULL, MISSING
from storage.formats import words
from storage.formats.contents import Genotypes

_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
_NO_CALL = words.listed(
    "uncallable unused bad dupe short over fail failed nocall nc nr empty ntc ?? ./. x xx u 00 nn "
    "undetermined"
)
_ALLELE = r"(?:[ACGTN]{1,200}|[A-Z?.+*-]|\d{1,3}|INS|DEL|FAM|HEX|HET)"
_SEPARATOR = re.compile(r" *[/:|] *")
_CALL = re.compile(rf"{_ALLELE}(?:{_SEPARATOR.pattern}{_ALLELE}){{0,11}}|[ABCGTNDI+0-]{{2,12}}")
_MIXED = ("one", "other")
"""H, a heterozygote of whichever two alleles its marker has."""
_UNKNOWN = {"N", "?", ".", "*"}
_SCORE = re.compile(r"\| *(?:[01][.,]\d+|NaN)$|(?<=[A-Z-]{2})\|[01]$", re.IGNORECASE)


def without_score(cell: str) -> str:
    """Illumina's matrix may follow each call with its quality, as in AG|0.8123."""
    return _SCORE.sub("", cell) if "|" in cell else cell


def is_call(cell: str) -> bool:
    return (
        words.is_missing(cell)
        or cell.lower().replace(" ", "") in _NO_CALL
        or bool(_CALL.fullmatch(cell.upper()))
    )


def spell_out(cells: Sequence[str], *, dash_is_allele: bool = False) -> list[tuple[str, ...]]:
    """The alleles of each distinct upper-case cell of a file; none for a missing call.

    The other cells settle what one cannot: "AT" is a heterozygote, but beside "AT/-" an insertion.
    """
    separated = {cell: _SEPARATOR.split(cell) for cell in cells if _SEPARATOR.search(cell) and cell != "N/A"}
    named = {allele for alleles in separated.values() for allele in alleles}
    dash_is_allele |= any(
        "-" in alleles and (":" in cell or len(set(alleles)) > 1) for cell, alleles in separated.items()
    )

    def alleles_of(cell: str) -> Sequence[str]:
        if cell in separated:
            return separated[cell]
        if cell in named and cell != "-":
            return [cell]
        if cell in ("-", "--") and dash_is_allele and not separated:
            return cell
        if words.is_missing(cell) or cell.lower().replace(" ", "") in _NO_CALL:
            return ()
        if cell in ("H", "HET"):
            return _MIXED
        if cell in ("INS", "DEL", "FAM", "HEX") or (separated and (len(cell) > 2 or cell.isdigit())):
            return [cell]
        return _IUPAC.get(cell, cell)

    unknown = _UNKNOWN if dash_is_allele else {*_UNKNOWN, "-"}
    return [tuple(found) if unknown.isdisjoint(found := alleles_of(cell)) else () for cell in cells]


def count_alleles(
    format_name: str,
    lines: list[str],
    markers: list[str],
    ids: Ints,
    spelt: list[tuple[str, ...]],
    declared: Sequence[Sequence[str]] = (),
) -> Genotypes:
    """Doses from `ids`, markers by lines, which index `spelt`.

    `declared` has each marker's alleles where the file lists them; they name an allele that no line carries.
    """
    names = sorted({allele for alleles in spelt if alleles != _MIXED for allele in alleles} | {"A", "C"})
    position = {name: i for i, name in enumerate(names)}
    share = np.zeros((len(spelt), len(names)), np.float32)
    for row, alleles in enumerate(spelt):
        for allele in position.keys() & alleles:
            share[row, position[allele]] = alleles.count(allele) / len(alleles)
    codes = np.where(share.any(axis=1), np.rint(share.T * FULL), MISSING).astype(np.uint8)
    # The last row is for a marker that shows a single allele.
    codes = np.vstack([codes, np.where(share.any(axis=1), 0, MISSING).astype(np.uint8)])
    codes[:, [alleles == _MIXED for alleles in spelt]] = FULL // 2

    calls = np.empty(ids.shape[::-1], np.uint8)
    counted: list[str] = []
    other: list[str] = []
    totals = np.zeros(len(spelt), np.int64)
    extra = 0
    step = max(1, 500_000 // max(ids.shape[1], len(spelt)))
    for start in range(0, len(ids), step):
        block = ids[start : start + step]
        slots = block + np.arange(len(block))[:, None] * len(spelt)
        tally = np.bincount(slots.ravel(), minlength=len(block) * len(spelt)).reshape(len(block), -1)
        totals += tally.sum(axis=0)
        copies = tally @ share
        order = np.argsort(-copies, axis=1, kind="stable")[:, :2]
        major, minor = np.where(np.take_along_axis(copies, order, axis=1) > 0, order, -1).T
        extra += int(((copies > 0).sum(axis=1) > 2).sum())
        calls[:, start : start + step] = codes[minor].take(slots).T
        counted += [names[i] if i >= 0 else "" for i in minor]
        other += [names[i] if i >= 0 else "" for i in major]
    for marker, listed in enumerate(declared):
        if not counted[marker] and len(listed) == 2 and other[marker] in listed:
            counted[marker] = listed[listed[0] == other[marker]]

    lengths: Counter[int] = Counter()
    for alleles, total in zip(spelt, totals, strict=True):
        lengths[len(alleles)] += int(total)
    missing = lengths.pop(0, 0)
    mixed = sum(int(total) for alleles, total in zip(spelt, totals, strict=True) if len(set(alleles)) > 1)
    lengths.pop(1, 0)
    return Genotypes(
        format_name,
        lines,
        markers,
        calls,
        counted=counted,
        other=other,
        ploidy=max(lengths, key=lambda length: lengths[length], default=2),
        missing_share=missing / ids.size,
        het_share=mixed / max(1, ids.size - missing),
        assumed=[f"{extra:,} markers have more than two alleles; the second commonest is counted."]
        if extra
        else [],
    )
