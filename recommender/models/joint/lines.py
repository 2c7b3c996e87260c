"""Lines as the model sees them."""

from dataclasses import dataclass, replace

from recommender.arrays import Floats, Ints
from recommender.problem import Answers, answer_columns


@dataclass(frozen=True, eq=False)
class Lines:
    """Some or all lines of one cohort. A source is one trait, or the markers."""

    features: Floats
    """(lines, features) float32, centred within the whole cohort."""
    families: Ints
    """(lines,) numbered from 0 within the cohort; a line without a family has one of its own."""
    family_count: int
    """The number after the last stands for a row that no family effect bears on."""
    unknown: Floats
    """(lines, sources) the share of each source's variance that is unknown for the line."""
    source_variances: Floats
    """(sources, features) the variance of the features that come from each source."""

    def answered(self, answers: Answers) -> tuple["Lines", Floats]:
        """The lines with an answer, and their signs: +1 for an accept, -1 for a reject."""
        rows, accepted, _ = answer_columns(answers)
        lines = replace(
            self, features=self.features[rows], families=self.families[rows], unknown=self.unknown[rows]
        )
        return lines, 2.0 * accepted - 1

    def narrowed(self, width: int) -> "Lines":
        """With the first `width` features only."""
        return replace(
            self, features=self.features[:, :width], source_variances=self.source_variances[:, :width]
        )
