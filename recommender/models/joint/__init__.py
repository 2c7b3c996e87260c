"""One Bayesian probit over traits, families and markers that learns from every decision.

    appeal = cohort level + trait curves + family + pedigree + text columns + earlier results + markers
    a line is accepted if appeal + N(0, 1) > 0

Every weight is a lasting one plus this season's deviation from it. docs/models.md has the whole model.
"""

from recommender.models.joint.ranker import Joint

__all__ = ["Joint"]
