"""The analysis of field trials: each by its design, then all together, and the genetic gain over years."""
