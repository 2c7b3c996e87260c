"""Which way a trait is good, guessed from its name. The breeder confirms it in the preview."""

from storage.formats import words

_RESISTANT = words.listed("resistance resistant tolerance tolerant standability health resistenz")
_NEITHER = words.listed(
    """height ht ph plht heading flowering anthesis silking maturity date days dap dth dtf dtm color colour sd
    se stdev pev n locations locs hohe wuchshohe hauteur altura"""
)
_LOWER = words.listed(
    """severity sev incidence disease infection damage lodging lodg ldg shattering sprouting fhb fusarium don
    scab rust mildew blight blotch septoria stb smut bunt rot virus mosaic cmd cbsd cbb cwbd audpc lesion
    lesions wilt spot canker anthracnose nematode mite mites aphid aphids borer weevil defect defects bruise
    bruising hollow screenings moisture asi toxin aflatoxin hcn cyanide loss mortality lager mehltau rost
    gelbrost braunrost verse rouille roya acame"""
)
_HIGHER = words.listed(
    """yield yld gy protein oil starch sugar brix weight wt tkw tgw tw gravity grav matter dm vigor vigour
    germination emergence stand quality energy gluten sedimentation zeleny falling volume extract biomass
    index gebv blup blue ebv merit score ertrag kornertrag rendement rendimiento proteine proteina"""
)

_SCALES = words.listed("score rating scale note bonitur index rank class")
_ESTIMATES = words.listed("gebv blup blue ebv")
_AMOUNTS = words.listed("severity sev incidence damage loss mortality audpc don toxin aflatoxin")
"""Without one of these, a disease is a score on which 9 is resistant in some countries and dead in others."""


def guess_direction(trait: str) -> int:
    """+1 where higher is better, -1 where lower is, 0 where it depends on the programme."""
    said = set(words.split(trait))
    for vocabulary, direction in ((_RESISTANT, 1), (_LOWER, -1), (_NEITHER, 0)):
        if said.intersection(vocabulary):
            return direction
    return 1


def leaves_no_doubt(trait: str) -> bool:
    """Yield does. A score may run either way, and the best height depends on the programme."""
    said = set(words.split(trait))
    if said.intersection(_SCALES) or said.intersection(_NEITHER):
        return False
    if said.intersection(_RESISTANT) or said.intersection(_LOWER):
        return bool(said.intersection(_AMOUNTS))
    return bool(said.intersection(_HIGHER) - set(_ESTIMATES))


def names_a_trait(header: str) -> bool:
    return not {"trait", *_RESISTANT, *_NEITHER, *_LOWER, *_HIGHER}.isdisjoint(words.split(header))
