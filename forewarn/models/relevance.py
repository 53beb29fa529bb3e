"""How much each variable, on its own, tells about the band."""

import numpy as np
from scipy.special import xlogy

BINS = 6


def relevance(profiles: np.ndarray, categorical: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """Mutual information with the band, less what chance alone gives (Miller and Madow)."""
    information = np.zeros(profiles.shape[1])
    n_bands = bands.max() + 1
    for variable, values in enumerate(profiles.T):
        if not categorical[variable]:
            cuts = np.quantile(values, np.linspace(0, 1, BINS + 1)[1:-1])
            # Counting from both sides gives a value shared by many students a bin of its own.
            values = np.searchsorted(cuts, values) + np.searchsorted(cuts, values, "right")
        levels, bins = np.unique(values, return_inverse=True)
        counts = np.bincount(bins * n_bands + bands, minlength=len(levels) * n_bands)
        joint = counts.reshape(len(levels), n_bands) / len(bands)
        by_chance = (len(levels) - 1) * (n_bands - 1) / (2 * len(bands))
        apart = _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1))
        information[variable] = max(apart - _entropy(joint) - by_chance, 0)
    return information


def _entropy(shares: np.ndarray) -> float:
    return -xlogy(shares, shares).sum()
