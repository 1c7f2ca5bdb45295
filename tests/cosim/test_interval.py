"""Reading an interval off the cycles in which frames end."""

from fractions import Fraction

import numpy as np
import pytest

from fifofit.cosim.judge import steady_interval


@pytest.mark.parametrize(
    ("gaps", "interval"),
    [
        ([7, 7], 7),
        ([30, 9, 7, 7, 7], 7),
        ([5, 4, 4, 5, 4, 4], Fraction(13, 3)),  # not the 4 that it ends on
        ([99, 3, 4, 3, 4, 3], Fraction(7, 2)),
        ([], None),
        ([7], None),
        ([7, 7, 8], None),
    ],
)
def test_the_interval_is_that_of_the_pattern_which_the_run_settles_into(gaps, interval):
    assert steady_interval(np.cumsum([100, *gaps]).tolist()) == interval
