"""Student's t intervals at 95%."""

import math

from scipy.special import stdtrit


def half_width(variance: float, degrees_of_freedom: float) -> float:
    """For an estimate with this variance."""
    return float(stdtrit(degrees_of_freedom, 0.975) * math.sqrt(variance))
