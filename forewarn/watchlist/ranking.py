"""Who comes first, and who is within reach."""

import numpy as np
import pandas as pd

from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings
from forewarn.tables.cohort import STUDENT
from forewarn.watchlist.sheet import COURSE, TERM, keys_of


def rank_students(
    risk: np.ndarray, table: pd.DataFrame, columns: Columns, reach: ListSettings
) -> pd.DataFrame:
    """Each student's `rank` among all, `course_rank`, and whether they are `listed`.

    `turn` is the length at which a growing list would take them in. Where each course has places
    of its own, that is not their rank.

    A hash of the id, or of the predictors where there is none, breaks ties. It favours neither
    the top of the file nor the start of the alphabet.
    """
    course = columns.one("course")
    has_ids = columns.one("id") in table
    identity = [STUDENT, *columns.having("course")] if has_ids else columns.predictors
    lots = pd.util.hash_pandas_object(table[identity], index=False).to_numpy()
    rank = pd.Series(np.argsort(np.lexsort((lots, -risk.round(12)))) + 1)
    keys = keys_of(table, columns).reset_index(drop=True)
    per_course = course and reach.per_course
    by_class = rank.groupby([keys[COURSE], keys[TERM]] if per_course else np.zeros(len(rank)))
    within = by_class.rank().astype(int)
    places = by_class.transform(lambda ranks: reach.places(len(ranks)))
    listed = within <= places
    size_needed = (within - 0.5) / by_class.transform("size") if reach.is_share else within
    turn = np.argsort(np.lexsort((rank, size_needed, ~listed))) + 1
    return pd.DataFrame({"rank": rank, "course_rank": within, "listed": listed, "turn": turn})
