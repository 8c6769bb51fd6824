"""Student's t intervals."""

import math

from scipy.special import stdtrit


def half_width(variance: float, degrees_of_freedom: float, tail: float = 0.025) -> float:
    """For an estimate with this variance. `tail` is the chance that the truth lies beyond one end."""
    return float(stdtrit(degrees_of_freedom, 1 - tail) * math.sqrt(variance))
