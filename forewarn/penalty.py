"""LogisticRegression's penalty, which scikit-learn 1.10 turned from `C` into `alpha`."""

from sklearn.linear_model import LogisticRegression

_HAS_ALPHA = "alpha" in LogisticRegression().get_params()


def penalised(regression: LogisticRegression, strength: float) -> LogisticRegression:
    """`strength` is C: the higher, the weaker the penalty."""
    if _HAS_ALPHA:
        regression.alpha = 1 / strength
    else:
        regression.C = strength
    return regression
