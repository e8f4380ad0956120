"""What pytest-benchmark saves: the file is a solver, each benchmark an instance, and each round a run."""

from typing import Any

import pandas as pd


def is_pytest_benchmark(document: object) -> bool:
    return isinstance(document, dict) and "benchmarks" in document and "machine_info" in document


def pytest_benchmark_table(document: dict[str, Any]) -> pd.DataFrame:
    """Rounds are saved only on request. Without them a benchmark is one run, of its median time."""
    benchmarks = document["benchmarks"]
    rows = [
        (benchmark["fullname"], seconds)
        for benchmark in benchmarks
        for seconds in benchmark["stats"].get("data") or [benchmark["stats"]["median"]]
    ]
    frame = pd.DataFrame(rows, columns=["instance", "seconds"]).assign(success=True)
    if processor := document["machine_info"].get("cpu", {}).get("brand_raw"):
        frame["machine"] = processor
    if not all(benchmark["stats"].get("data") for benchmark in benchmarks):
        frame.attrs["notes"] = [
            "A benchmark saved without its rounds counts as one run, of its median time; "
            "pytest's --benchmark-save-data keeps them."
        ]
    return frame
