"""The exact p-values against enumeration."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from labsreport.analysis import kolmogorov_smirnov, wilcoxon
from labsreport.analysis.comparing.friedman import friedman
from labsreport.analysis.comparing.verdicts import holm
from labsreport.errors import InputError

TIED = st.sampled_from([-np.inf, -3, -2, -1, 0, 0, 1, 2, 3, np.inf])
UNTIED = st.lists(st.integers(-999, 999).filter(bool), max_size=12, unique_by=abs)
FEW_VALUES = st.lists(st.sampled_from([0, 1, 2, 3, 4, 5, 6, np.inf]), min_size=1, max_size=6)


@given(st.lists(TIED, max_size=12) | UNTIED)
def test_wilcoxon_equals_the_enumeration_of_all_signs(differences):
    nonzero = np.array([d for d in differences if d], float)
    ranks = stats.rankdata(np.abs(nonzero))
    signs = np.array(list(product([-1, 1], repeat=len(ranks))))
    test = wilcoxon(differences)
    assert test.p == pytest.approx(np.mean(np.abs(signs @ ranks) >= abs(np.sign(nonzero) @ ranks)))
    assert (test.w_plus, test.w_minus) == (ranks[nonzero > 0].sum(), ranks[nonzero < 0].sum())
    assert test.zeros == differences.count(0)


@pytest.mark.parametrize("pairs", [50, 300, 301])
def test_wilcoxon_agrees_with_scipy_without_ties(pairs):
    differences = np.random.default_rng(pairs).normal(0.1, 1, pairs)
    test = wilcoxon(differences)
    assert test.exact == (pairs <= 300)
    assert test.p == pytest.approx(
        stats.wilcoxon(differences, method="exact").pvalue, rel=1e-6 if test.exact else 0.02
    )


def test_many_zeros_give_p_of_one():
    assert wilcoxon(np.zeros(20)).p == 1


def test_rounding_does_not_break_a_tie():
    assert wilcoxon([0.3 - 0.2, 0.1 - 0.2]).w_plus == 1.5


@given(FEW_VALUES, FEW_VALUES)
def test_kolmogorov_smirnov_equals_the_enumeration_of_all_splits(x, y):
    pooled = np.array(x + y)
    below = pooled[:, None] <= np.unique(pooled)

    def distance(chosen):
        return np.abs(below[list(chosen)].mean(0) - np.delete(below, chosen, 0).mean(0)).max()

    observed = distance(range(len(x)))
    splits = [distance(chosen) >= observed - 1e-12 for chosen in combinations(range(len(pooled)), len(x))]
    test = kolmogorov_smirnov(x, y)
    assert (test.distance, test.p) == pytest.approx((observed, np.mean(splits)))


def test_kolmogorov_smirnov_finds_what_scipy_misses_under_ties():
    x, y = [3] * 12 + [4] * 88, [3] * 1 + [4] * 99
    exact = stats.fisher_exact([[12, 88], [1, 99]]).pvalue
    assert kolmogorov_smirnov(x, y).p == pytest.approx(exact)
    assert exact < 0.01 < 0.5 < stats.ks_2samp(x, y).pvalue


@pytest.mark.parametrize("call", [lambda: wilcoxon([1, np.nan]), lambda: kolmogorov_smirnov([], [1])])
def test_missing_numbers_are_refused(call):
    with pytest.raises(InputError, match="NaN"):
        call()


def test_friedman_is_exact_on_few_instances():
    test = friedman("abc", np.array([[1, 2, 3]] * 3))
    assert (test.p, test.concordance, test.mean_ranks) == (
        pytest.approx(6 / 6**3),
        1,
        {"a": 1, "b": 2, "c": 3},
    )


def test_holm_is_the_closure_of_bonferroni():
    p = [0.03, 0.2, 0.001, 0.03, 0.012]
    subsets = [s for n in range(1, 6) for s in combinations(range(5), n)]
    closed = [max(len(s) * min(p[j] for j in s) for s in subsets if i in s) for i in range(5)]
    assert holm(p) == pytest.approx(closed)
