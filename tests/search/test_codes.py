import itertools
import threading

import numpy as np
import pytest

import labsreport as lr


def peak(codes):
    return max(np.abs(np.correlate(a, b, "full")).max() for a, b in itertools.combinations(codes, 2))


def level(code):
    return np.abs(np.correlate(code, code, "full")[len(code) :]).max()


def class_of(code):
    alternation = (-1) ** np.arange(len(code))
    return min(
        tuple(sign * turned * factor)
        for sign in (1, -1)
        for turned in (code, code[::-1])
        for factor in (1, alternation)
    )


@pytest.mark.parametrize(
    ("length", "count", "workers"),
    [(4, 3, 1), (13, 4, 1), (20, 9, 2), (127, 4, 1), (331, 12, 2), (2500, 3, 1)],
)
def test_codes_are_distinct_and_unrelated(length, count, workers):
    codes = lr.find_codes(length, count, max_seconds=0.15, workers=workers)
    assert (codes.shape, codes.dtype) == ((count, length), np.int_)
    assert len(set(map(class_of, codes))) == count
    # A random sequence has a PSL near 2.5 √L, and a near copy a peak near L.
    assert max(map(level, codes)) <= 2 + 1.5 * length**0.5
    assert peak(codes) < min(length, 6 * length**0.5)


@pytest.mark.parametrize("length", [5, 6, 7])
def test_a_short_pair_is_the_best_of_those_with_low_psl(length):
    every = [np.array((1, *rest)) for rest in itertools.product((1, -1), repeat=length - 1)]
    measured = [(code, level(code), class_of(code)) for code in every]
    least = min(
        max(level_a, level_b) * peak([a, b])
        for (a, level_a, class_a), (b, level_b, class_b) in itertools.combinations(measured, 2)
        if class_a != class_b and max(level_a, level_b) <= 3
    )
    codes = lr.find_codes(length, 2)
    assert max(map(level, codes)) * peak(codes) == least


def test_a_target_trades_psl_for_the_peak():
    strict, loose = (lr.find_codes(10, 4, target=target) for target in (2, 5))
    assert max(map(level, strict)) == 2
    assert max(map(level, loose)) <= 5
    assert peak(loose) < peak(strict)


def test_all_the_optimal_codes_of_length_20():
    codes = lr.find_codes(20, 3, target=2, max_seconds=30)
    assert (max(map(level, codes)), len(set(map(class_of, codes)))) == (2, lr.best_known(20).classes)


def test_no_time_still_gives_every_code():
    cancelled = threading.Event()
    cancelled.set()
    for options in ({"max_seconds": 1e-9}, {"cancelled": cancelled}):
        assert len(set(map(class_of, lr.find_codes(16, 40, **options)))) == 40


def test_one_code_is_a_batch_too():
    assert lr.psl(lr.find_codes(13, 1)).tolist() == [1]


@pytest.mark.parametrize(
    ("length", "count", "message"),
    [(5, 7, "at most 6 at length 5"), (64, 257, "at most 256"), (131072, 46, "at most 45"), (1, 2, "length")],
)
def test_what_cannot_be_had_is_refused(length, count, message):
    with pytest.raises(lr.InputError, match=message):
        lr.find_codes(length, count)
