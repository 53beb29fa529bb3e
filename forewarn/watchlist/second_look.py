"""The safeguards' verdicts on students who are not listed."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from forewarn.models.safeguard import Opinion


def concerns(
    opinions: Mapping[str, Opinion], rank: Callable[[np.ndarray], pd.DataFrame], listed: np.ndarray
) -> pd.DataFrame:
    """For each safeguard, the unlisted students whom it would list, or finds likeliest at risk.

    The second is Chou's rule. Where few students are at risk it raises almost nobody, and where
    many are it would swamp staff, so there are never more second looks than places on the list.
    """
    raised = pd.DataFrame(
        {
            name: ~listed & (opinion.at_risk | opinion.above_average & rank(opinion.risk)["listed"])
            for name, opinion in opinions.items()
        }
    )
    risk = np.mean([opinion.risk for opinion in opinions.values()], axis=0)
    raised.loc[rank(risk * raised.any(axis=1).to_numpy())["rank"] > listed.sum()] = False
    return raised


def second_look(
    opinions: Mapping[str, Opinion],
    concerned: pd.DataFrame,
    band_names: list[str],
) -> pd.DataFrame:
    """`second_look`, the `safeguards` that ask for it, and the outcomes of `similar_students`.

    The similar students are those of the safeguard that is most concerned.
    """
    raised = concerned.to_numpy()
    worried = np.argmax([opinion.risk for opinion in opinions.values()], axis=0)
    similar = np.array([opinion.similar for opinion in opinions.values()])
    outcomes = np.array(band_names, dtype=object)[similar[worried, np.arange(len(raised))]]
    guards = np.array(list(opinions), dtype=object)
    return pd.DataFrame(
        {
            "second_look": raised.any(axis=1),
            "safeguards": [", ".join(guards[row]) for row in raised],
            "similar_students": ["; ".join(row) for row in outcomes],
        }
    )
