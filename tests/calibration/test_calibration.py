"""A short run of the study. Its cases are pooled, since each has too few campaigns to be judged alone."""

import numpy as np
import pytest

from calibration.study import CASES, Outcome, calibrate


@pytest.mark.parametrize("scatter", [0, 0.4])
def test_intervals_and_assured_budgets_are_calibrated(scatter):
    found = Outcome(*np.mean([calibrate(case, 6) for case in CASES if case.scatter == scatter], axis=0))
    assert found.coverage >= 0.9
    assert found.width <= 1.5
    assert 0.92 <= found.assured <= 0.99
