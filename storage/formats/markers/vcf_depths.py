"""The calls of a VCF that no read stands behind."""

from dataclasses import replace

import numpy as np

from recommender.arrays import Bools
from recommender.genomics.doses import MISSING
from storage.formats.contents import Genotypes
from storage.formats.markers import panel

_STRAY = 0.01


def has_no_reads(depth: str) -> float:
    """1 for a DP or an AD of nothing but zeros."""
    return float(set(depth) - {",", "."} == {"0"})


def without_unread(found: Genotypes, unread: Bools, *, has_doses: bool) -> Genotypes:
    """GATK writes the reference genotype where it has no reads. Imputation writes others too, or doses."""
    unread &= found.calls != MISSING
    count = int(np.count_nonzero(unread))
    if not count:
        return found
    if has_doses or np.count_nonzero(found.calls[unread]) > _STRAY * count:
        found.assumed.append(f"{count:,} calls have no reads. They were taken to be imputed, and are kept.")
        return found
    found.calls[unread] = MISSING
    found.assumed.append(f"{count:,} calls have no reads, and count as missing.")
    missing, het = panel.shares(found.calls, found.ploidy)
    return replace(found, missing_share=missing, het_share=het)
