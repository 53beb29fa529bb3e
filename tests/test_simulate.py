import io

import pandas as pd

from forewarn.simulate import simulate_course
from forewarn.study.create import SAMPLE


def test_the_sample_is_what_the_simulator_makes():
    made = pd.read_csv(io.StringIO(simulate_course().to_csv(index=False, float_format="%g")))
    pd.testing.assert_frame_equal(pd.read_csv(SAMPLE), made)
