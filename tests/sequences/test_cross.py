import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labsreport as lr
from labsreport.sequences.cross import cross_peaks

elements = st.lists(st.sampled_from([1, -1]), min_size=1, max_size=200)


@given(elements, elements)
def test_cross_correlation_is_numpys(a, b):
    assert lr.cross_correlation(a, b).tolist() == np.correlate(a, b, "full").tolist()


@pytest.mark.parametrize(("count", "length"), [(2, 2), (9, 13), (6, 128), (20, 5000)])
def test_each_codes_peak_against_the_others(count, length):
    codes = np.random.default_rng(length).choice([1.0, -1.0], (count, length))
    last = max(np.abs(np.correlate(codes[-1], other, "full")).max() for other in codes[:-1])
    first = max(np.abs(np.correlate(codes[0], other, "full")).max() for other in codes[1:])
    assert cross_peaks(codes)[[0, -1]].tolist() == [first, last]


def test_a_batch_is_refused():
    with pytest.raises(lr.InputError, match="one sequence"):
        lr.cross_correlation([[1, 1], [1, -1]], [1, 1])
