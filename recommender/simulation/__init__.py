"""A seeded, simulated wheat programme: the demo's data, and known truth for tests and benchmarks."""

from recommender.simulation.breeders import Breeder
from recommender.simulation.problems import as_problem
from recommender.simulation.programme import Design, SimulatedLines, SimulatedProgramme, simulate
from recommender.simulation.traits import SimulatedTrait

__all__ = [
    "Breeder",
    "Design",
    "SimulatedLines",
    "SimulatedProgramme",
    "SimulatedTrait",
    "as_problem",
    "simulate",
]
