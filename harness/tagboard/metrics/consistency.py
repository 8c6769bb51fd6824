"""GTCE: whether answers fall most when the best-supported evidence goes."""

import numpy as np
from numpy.typing import NDArray


def channel_agreement(falls: NDArray, noise: float) -> tuple[NDArray, NDArray]:
    """Each probe's tau and mass, from `falls` [3, probes]: its fall without the top, middle and bottom third."""
    falls = np.where(np.abs(falls) > noise, falls, 0)
    differences = falls[[0, 0, 1]] - falls[[1, 2, 2]]
    return np.where(np.abs(differences) > noise, np.sign(differences), 0).mean(axis=0), np.abs(falls).sum(axis=0)


def probe_values(taus: NDArray, masses: NDArray) -> NDArray:
    """The mass-weighted mean over channels of [channels, probes]; 0 for a probe that nothing moved."""
    total = masses.sum(axis=0)
    return (taus * masses).sum(axis=0) / np.where(total > 0, total, 1)
