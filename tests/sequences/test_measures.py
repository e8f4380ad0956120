import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import fftconvolve

import labsreport as lr
from labsreport.sequences import MAX_LENGTH, as_sequences, canonical_form, is_skew_symmetric, skew_extend

signs = st.lists(st.sampled_from([1, -1]), min_size=2, max_size=200)


def correlate(sequence):
    wide = np.asarray(sequence, np.int64)
    return np.correlate(wide, wide, "full")[len(wide) - 1 :]


@pytest.mark.parametrize(
    "length", [2, 3, 63, 64, 65, 127, 128, 129, 1000, 1023, 1024, 1025, 7999, 8000, 8191]
)
def test_measures_equal_numpy(kernel, length):
    batch = np.random.default_rng(length).choice([1, -1], (3 + 2000 // length, length))
    batch[0] = 1
    expected = np.array([correlate(row) for row in batch])
    assert np.array_equal(lr.autocorrelation(batch), expected)
    assert np.array_equal(lr.psl(batch), np.abs(expected[:, 1:]).max(axis=1))
    assert np.array_equal(lr.energy(batch), (expected[:, 1:] ** 2).sum(axis=1))
    assert lr.merit_factor(batch[1]) == length**2 / (2 * (expected[1, 1:] ** 2).sum())
    assert type(lr.psl(batch[1])) is type(lr.energy(batch[1])) is int


@given(signs, st.sampled_from(["i1", "i2", ">i4", "i8", ">i8", "f2", "f4", "f8"]))
def test_any_type_and_layout_gives_the_same(sequence, dtype):
    strided = np.repeat(np.array(sequence, dtype), 2)[::2]
    assert np.array_equal(lr.autocorrelation(strided), correlate(sequence))


@given(signs, st.sampled_from([bool, np.uint8, np.int64, float]))
def test_zeros_and_ones_are_bits(sequence, dtype):
    bits = (np.array(sequence) > 0).astype(dtype)
    assert np.array_equal(lr.autocorrelation(bits), correlate(sequence))
    assert as_sequences(bits).tolist() == sequence


def test_a_million_elements_equal_scipy():
    sequence = np.random.default_rng(1).choice([1, -1], 10**6)
    expected = np.rint(fftconvolve(sequence, sequence[::-1])[10**6 - 1 :])
    assert np.array_equal(lr.autocorrelation(sequence), expected)


def test_an_energy_past_64_bits_is_exact():
    n = 3_100_000
    assert lr.energy(np.ones(n + 1, np.int8)) == n * (n + 1) * (2 * n + 1) // 6 > 2**63


def test_an_empty_batch_has_no_measures():
    assert lr.psl(np.empty((0, 8))).shape == (0,)


@pytest.mark.parametrize("length", [4, 9000])
@pytest.mark.parametrize(
    ("wrong", "dtype"),
    [
        (2, "i1"),
        (-128, "i1"),
        (257, "i8"),
        (-255, "i2"),
        (0.5, "f8"),
        (np.nan, "f8"),
        (np.inf, "f4"),
        (0, "i8"),
    ],
)
def test_other_elements_are_named(length, wrong, dtype):
    sequence = np.ones(length, dtype)
    sequence[0], sequence[2] = -1, wrong
    with pytest.raises(lr.InputError, match="element 2 is"):
        lr.psl(sequence)


@pytest.mark.parametrize(
    ("given_", "cause"),
    [
        ([1], "2 to"),
        ([], "2 to"),
        (np.array([1, 255], np.uint8), "element 1 is 255"),
        ("++-", "parse_sequence"),
        (None, "real numbers"),
        ([1j, 1], "real numbers"),
        ([[1, 1], [1]], "one length"),
        (np.ones((2, 2, 2)), "3 dimensions"),
        (np.broadcast_to(1, MAX_LENGTH + 1), "2 to"),
    ],
)
def test_what_is_no_sequence_is_refused(given_, cause):
    with pytest.raises(lr.InputError, match=cause):
        lr.energy(given_)


@given(signs)
def test_all_images_share_one_canonical_form(sequence):
    s = np.array(sequence)
    alternated = s * (-1) ** np.arange(len(s))
    images = [sign * image[::step] for sign in (1, -1) for image in (s, alternated) for step in (1, -1)]
    first = min(lr.format_sequence(image, "signs") for image in images)
    assert {lr.format_sequence(canonical_form(image), "signs") for image in images} == {first}


@given(signs)
def test_skew_symmetry_empties_the_odd_lags(half):
    whole = skew_extend(half)
    assert is_skew_symmetric(whole)
    assert not correlate(whole)[1::2].any()
    whole[0] *= -1
    assert not is_skew_symmetric(whole)
