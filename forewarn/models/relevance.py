"""How much each variable, on its own, tells about the band."""

import numpy as np
from scipy.special import xlogy

BINS = 6


def relevance(profiles: np.ndarray, categorical: np.ndarray, bands: np.ndarray) -> np.ndarray:
    """Mutual information with the band, less what chance alone gives (Miller and Madow)."""
    information = np.zeros(profiles.shape[1])
    n_bands = bands.max() + 1
    for variable, values in enumerate(np.ascontiguousarray(profiles.T)):
        if not categorical[variable]:
            cuts = np.sort(values)[np.arange(1, BINS) * len(values) // BINS, None]
            # Counting from both sides gives a value shared by many students a bin of its own.
            values = np.vstack([values > cuts, values >= cuts]).sum(axis=0, dtype=np.uint8)
        bins = values.astype(int)
        counts = np.bincount(bins * n_bands + bands, minlength=(bins.max() + 1) * n_bands)
        joint = counts.reshape(-1, n_bands) / len(bands)
        by_chance = (joint.any(axis=1).sum() - 1) * (n_bands - 1) / (2 * len(bands))
        apart = _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1))
        information[variable] = max(apart - _entropy(joint) - by_chance, 0)
    return information


def _entropy(shares: np.ndarray) -> float:
    return -xlogy(shares, shares).sum()
