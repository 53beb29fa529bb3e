import numpy as np
import pandas as pd

from forewarn.models import LogisticClassifier
from forewarn.watchlist.reasons import MOST_COLUMNS, contributions, telling_columns
from forewarn.watchlist.typical import Typical


def test_a_wide_tables_reasons_come_from_the_columns_that_the_model_goes_by():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(400, MOST_COLUMNS + 30))).add_prefix("item_")
    bands = (students["item_129"] + students["item_3"] > -1).to_numpy(int)
    model = LogisticClassifier(random_state=0).fit(students, bands)
    few = students[:20]
    typical = Typical(students, bands, None).beside(few)
    telling = telling_columns(model, few, typical)
    assert len(telling) == MOST_COLUMNS and set(telling[:2]) == {"item_129", "item_3"}
    some, every = contributions(model, few, typical, telling), contributions(model, few, typical)
    pd.testing.assert_frame_equal(some[telling], every[telling])
    assert not some.drop(columns=telling).to_numpy().any()
