"""Single markers that sway decisions more than a model of many small effects allows, as a major gene does."""

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.models.features import Features
from recommender.models.probit import evidence

MOST_GENES = 4


def major_gene_effects(markers: Features, lines: Ints, signs: Floats, appeal: Floats, asked: Ints) -> Floats:
    """(asked,) what such markers add to each line's appeal; 0 on average, and for a line without markers.

    The answered `lines` have these `signs` and were expected to have this `appeal`. A marker counts if its
    score test on what is left unexplained beats the best that so many markers would reach by chance.
    """
    effects = np.zeros(len(asked))
    usable, genotyped = markers.known[lines], markers.known[asked]
    if not (usable.any() and genotyped.any()):
        return effects
    train, signs, appeal = markers.matrix(lines[usable]), signs[usable], appeal[usable]
    for _ in range(MOST_GENES):
        precision, shift = evidence(signs, appeal, np.zeros_like(appeal), np.ones_like(appeal))
        weight = precision.astype(np.float32)
        train -= weight @ train / max(weight.sum(), 1e-9)
        score = (shift - precision * appeal).astype(np.float32) @ train
        information = np.einsum("i,ij,ij->j", weight, train, train) + 1
        gene = np.argmax(score**2 / information)
        if score[gene] ** 2 / information[gene] < 2 * np.log(markers.width) + 2:
            break
        effect = score[gene] / information[gene]
        appeal = appeal + effect * train[:, gene]
        blocks = np.array_split(asked[genotyped], 1 + len(asked) // 1000)
        doses = np.concatenate([markers.matrix(block)[:, gene] for block in blocks])
        effects[genotyped] += effect * (doses - doses.mean())
    return effects
