"""The JavaScript gives what Python gives."""

import json
import shutil
import subprocess
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labsreport.analysis import fit_model
from labsreport.runs import Runs

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
FIELDS = ["value", "low", "high", "assured"]

SCRIPT = files("labsreport.templates").joinpath("html/forecast.js").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("law", "count", "stuck"),
    [(stats.expon(), 7, 0), (stats.lognorm(1), 8, 0.05), (stats.loguniform(1, 100), 6, 0)],
)
def test_javascript_agrees(law, count, stuck):
    rng, sizes = np.random.default_rng(1), np.repeat(100 * np.arange(1, count + 1), 200)
    status = np.where(rng.random(len(sizes)) < stuck, "stuck", "success")
    seconds = law.rvs(len(sizes), random_state=rng) * np.exp(sizes / 100)
    model = fit_model(Runs(pd.DataFrame({"size": sizes, "seconds": seconds, "status": status})))
    calls, expected = [], []
    for size in (100, 777, 1001, 300 * count):
        for probability in (0.033, 0.9):
            budget = model.budget(size, probability)
            calls += [
                f"predictBudget(d, {size}, {probability})",
                f"predictProbability(d, {size}, {budget.value})",
            ]
            expected += [budget, model.probability(size, budget.value)]
    description = json.dumps(model.calculator(), allow_nan=False)
    script = f"{SCRIPT}\nconst d = {description}; console.log(JSON.stringify([{', '.join(calls)}]));"
    output = subprocess.run(["node"], input=script, capture_output=True, text=True, check=True).stdout
    for theirs, ours in zip(json.loads(output), expected, strict=True):
        assert theirs == pytest.approx({key: getattr(ours, key) for key in FIELDS}, rel=5e-3, abs=1e-4)
