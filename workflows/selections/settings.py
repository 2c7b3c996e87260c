"""A selection's settings, as its log stores them."""

from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from recommender.errors import UserError
from recommender.models.registry import DEFAULT_MODEL, check_model
from recommender.problem import Predictors
from recommender.rounds import RoundRule

SMALLEST_ROUND = 10
USUAL_SHARE = 1 / 8
CHECKS_MEAN = "the checks' mean"
"""Stands wherever a check's name can, as the base of a comparison. It is stored, so it cannot be reworded."""


class Scale(StrEnum):
    """How a trait value is expressed."""

    VALUE = "value"
    PERCENT = "percent"
    """As a percentage of the base."""
    DIFFERENCE = "difference"
    """Minus the base."""


@dataclass(frozen=True)
class Limit:
    """Lines outside the window are set aside; a line without a value is not."""

    trait: str
    minimum: float | None = None
    maximum: float | None = None
    scale: str = Scale.VALUE
    check: str | None = None
    """The base: a check, or `CHECKS_MEAN`."""


@dataclass(frozen=True)
class Settings:
    target: int
    model: str = DEFAULT_MODEL
    predictors: str = Predictors.ALL
    round_size: int | None = None
    learn_from: str | None = None
    """A colleague whose selections are history for the cohorts where the breeder has none."""
    all_stages: bool = False
    limits: tuple[Limit, ...] = ()
    filters: dict[str, list[str]] = field(default_factory=dict)
    """For a text column, the values that stay in."""
    family_cap: int | None = None
    against_check: str | None = None
    """The base that traits are shown against: a check, or `CHECKS_MEAN`."""
    trait_order: tuple[str, ...] = ()
    hidden_traits: tuple[str, ...] = ()
    """Stored in place of those on show, so that a trait imported later is seen."""
    weights: dict[str, float] = field(default_factory=dict)
    """The breeder's own index: a weight per standard deviation of each trait. The ranking starts from it."""
    declined_limits: tuple[str, ...] = ()
    """The traits on which the breeder wants no limit offered."""

    def __post_init__(self) -> None:
        check_model(self.model)
        if self.predictors not in list(Predictors):
            raise UserError(f"Predictors must be one of {', '.join(Predictors)}, not {self.predictors}.")
        for name in ("target", "round_size", "family_cap"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise UserError(f"The {name.replace('_', ' ')} must be at least 1.")
        for limit in self.limits:
            if limit.minimum is not None and limit.maximum is not None and limit.minimum > limit.maximum:
                raise UserError(f"The minimum for {limit.trait} is above its maximum. Swap them.")

    @classmethod
    def usual(cls, candidates: int, **changes: Any) -> Self:
        """The default settings for a cohort of that size, but for `changes`."""
        return replace(cls(max(round(candidates * USUAL_SHARE), 1)), **changes)

    @property
    def round_rule(self) -> RoundRule:
        return RoundRule(self.target, SMALLEST_ROUND, self.round_size)

    @property
    def in_rounds(self) -> bool:
        """Whether rounds concern the breeder. The usual model learns from every decision."""
        return self.model != DEFAULT_MODEL or self.round_size is not None

    @property
    def learning(self) -> tuple[object, ...]:
        """The settings whose change ends a round."""
        return (self.target, self.model, self.predictors, self.learn_from, self.all_stages)

    @property
    def for_model(self) -> tuple[object, ...]:
        """The settings that the model depends on."""
        return (*self.learning, *sorted(self.weights.items()))

    def showing_like(self, other: "Settings") -> Self:
        return replace(
            self,
            against_check=other.against_check,
            trait_order=other.trait_order,
            hidden_traits=other.hidden_traits,
        )

    def with_trait_renamed(self, old: str, new: str) -> Self:
        def name(trait: str) -> str:
            return new if trait == old else trait

        return replace(
            self,
            limits=tuple(replace(limit, trait=name(limit.trait)) for limit in self.limits),
            weights={name(trait): weight for trait, weight in self.weights.items()},
            trait_order=tuple(dict.fromkeys(map(name, self.trait_order))),
            hidden_traits=tuple(dict.fromkeys(map(name, self.hidden_traits))),
            declined_limits=tuple(dict.fromkeys(map(name, self.declined_limits))),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        limits = tuple(Limit(**limit) for limit in stored.get("limits", ()))
        lists = ("trait_order", "hidden_traits", "declined_limits")
        names = {field: tuple(stored.get(field, ())) for field in lists}
        fields: dict[str, Any] = stored | names | {"limits": limits}
        return cls(**fields)
