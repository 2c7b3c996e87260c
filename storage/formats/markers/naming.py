"""Telling markers from lines by their names and by the headers above them."""

import re
from collections.abc import Sequence

from storage.formats import words

MARKER_HEADERS = words.listed(
    "alleleid marker markername markerid markers snp snpid snpname snps rs rsid locus loci probesetid variant"
)
# A lab's own sample names come before its "Genotype" column, which may describe the sample.
SAMPLE_HEADERS = (
    *words.LINE_HEADERS[:4],
    *words.listed("iid sampleid samplename subjectid samplenamelabid dnaassay accessionmarker"),
    *words.LINE_HEADERS,
)
CHROMOSOME_HEADERS = words.listed("chrom chr chromosome chromosomes chrid chrname lg linkagegroup")
POSITION_HEADERS = words.listed("pos position bp chrompos physicalposition posbp positionbp")
ABOUT_MARKERS = (
    *CHROMOSOME_HEADERS,
    *POSITION_HEADERS,
    *words.listed(
        """cm start stop alleles allele allele1 allele2 allelea alleleb ref alt counted strand assembly
        center protlsid assaylsid panel panellsid qccode qual filter info format maf missing het
        callrate pic"""
    ),
)
"""Columns that HapMap, VCF, array software and R scripts put beside the calls."""

_SURE = re.compile(
    r"(?:snp|marker|locus).{0,30}\d|^(?:rs|ss)\d{3}|"
    r"^S\d{1,2}[A-D]?_\d{3}|^(?:chr|scaffold|contig|Gm)\w+[_:.-]\d|^AX[-.]\d|"
    r"^wPt|\|F\||^PZ[A-E]\d|^IW[AB]\d|^BS\d{6}|_c\d+_\d|^SCRI_|^BOPA|^JHI-|^PotVar|^\d{1,2}[A-D]?[_:]\d{5}",
    re.IGNORECASE,
)
_LIKELY = re.compile(r"(?:m|mk|mrk|loc)[_.-]?\d+", re.IGNORECASE)
_PAIR_ENDINGS = [("", ""), ("", ".1"), ("", "_1"), ("", "_2")] + [
    (joint + first, joint + second)
    for joint in "._- "
    for first, second in ("12", "ab", "AB", ("A1", "A2"), ("allele1", "allele2"))
]


def paired_markers(names: Sequence[str]) -> list[str]:
    """The markers, if each has two of `names` side by side, one for each allele; otherwise none."""
    for first, second in _PAIR_ENDINGS if len(names) >= 6 and len(names) % 2 == 0 else ():
        pairs = zip(names[::2], names[1::2], strict=True)
        if all(one.endswith(first) and other == one.removesuffix(first) + second for one, other in pairs):
            return [name.removesuffix(first) for name in names[::2]]
    return []


def is_a_name(label: str, neighbour: str) -> bool:
    """Whether a label without calls is a failed sample or marker, and no heading or remark."""
    is_code = " " not in label and any(map(str.isdigit, label))
    return is_code or (bool(label) and re.sub(r"\d+", "0", label) == re.sub(r"\d+", "0", neighbour))


def marker_likeness(names: Sequence[str]) -> float:
    """From 0, where no name is in the style of a genotyping platform, to 1."""
    sample = names[:: max(1, len(names) // 200)]
    scores = [1.0 if _SURE.search(name) else 0.5 if _LIKELY.fullmatch(name) else 0.0 for name in sample]
    return sum(scores) / max(1, len(scores))
