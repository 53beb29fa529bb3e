"""DeLong's interval: does one of two rankings have the higher AUC?"""

import numpy as np
from scipy.stats import norm, rankdata


def auc_gain(at_risk: np.ndarray, risk: np.ndarray, rival: np.ndarray) -> tuple[float, float]:
    """The 95% interval of one AUC less another, on the same students (DeLong et al. 1988)."""

    def placements(group: np.ndarray) -> np.ndarray:
        """For each of a group, the change in the share of the other group that they outrank."""
        below = [rankdata(score)[group] - rankdata(score[group]) for score in (risk, rival)]
        return (below[0] - below[1]) / (~group).sum()

    cases, others = placements(at_risk), placements(~at_risk)
    variance = sum(side.var() / max(len(side) - 1, 1) for side in (cases, others))
    margin = norm.ppf(0.975) * np.sqrt(variance)
    return float(cases.mean() - margin), float(cases.mean() + margin)
