import numpy as np
import pytest

from labsreport import analysis
from labsreport.report.build import build_document
from simulated_solvers import traced_runs

FUNCTIONS = [
    analysis.compare,
    analysis.describe_runs,
    analysis.run_time_distribution,
    analysis.quality_distribution,
    analysis.quality_gaps,
    analysis.scaling_diagram,
    analysis.success_probability,
    analysis.fairness,
    analysis.robustness,
    analysis.classify,
    build_document,
]


@pytest.fixture(scope="module", params=[(2, 4, 30), (10, 20, 1000)], ids=["small", "large"])
def runs(request):
    return traced_runs(*request.param)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_analysis(benchmark, runs, function):
    assert benchmark.pedantic(function, (runs,), rounds=2) is not None


@pytest.mark.parametrize("count", [30, 300, 3000])
def test_wilcoxon(benchmark, count):
    assert benchmark(analysis.wilcoxon, np.random.default_rng(0).normal(0, 1, count)).pairs == count


@pytest.mark.parametrize("count", [100, 10_000])
def test_kolmogorov_smirnov(benchmark, count):
    samples = np.random.default_rng(0).poisson(5, (2, count))
    assert 0 < benchmark(analysis.kolmogorov_smirnov, *samples).p <= 1


def test_compare_command(benchmark, runs, cli, tmp_path):
    runs.table[["solver", "size", "seconds", "success"]].to_csv(tmp_path / "runs.csv", index=False)
    assert benchmark.pedantic(cli, ("compare", tmp_path / "runs.csv"), rounds=2)[0] == 0
