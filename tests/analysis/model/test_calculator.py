"""The JavaScript gives what Python gives."""

import json
import shutil
import subprocess
from importlib.resources import files

import numpy as np
import pytest
from scipy import stats

from calibration.designs import Design, times
from labsreport.analysis import fit_model

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
FIELDS = ["value", "low", "high", "assured"]

SCRIPT = files("labsreport.templates").joinpath("html/forecast.js").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "design",
    [
        Design("plain"),
        Design("no family", stats.loguniform(1, 100), runs=200),
        Design("stuck", stats.lognorm(1), stuck=lambda size: 0.2),
        Design("endless", endless=0.2, limit=times(10)),
        Design("start-up", start_up=1),
        Design("shots", stats.lognorm(0.02), stuck=lambda size: 1 - 0.5 * 0.85 ** (size - 29), runs=200),
    ],
    ids=lambda design: design.name,
)
def test_javascript_agrees(design):
    model = fit_model(design.campaign(np.random.default_rng(1)))
    calls, expected = [], []
    listed = {forecast["size"] for forecast in model.calculator()["forecasts"]}
    for size in (29, min(set(range(29, 120)) - listed), 120):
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
        assert_agree(theirs, ours)


def assert_agree(theirs, ours):
    ends = {key: np.inf if theirs[key] is None else theirs[key] for key in FIELDS}
    assert ends == pytest.approx({key: getattr(ours, key) for key in FIELDS}, rel=0.01, abs=1e-3)
    assert (theirs.get("cutoff") or 0) == pytest.approx(ours.cutoff or 0, rel=0.01)
    assert theirs.get("restarts", False) == getattr(ours, "restarts", False)
    if restarted := getattr(ours, "restarted", None):
        assert_agree(theirs["restarted"], restarted)
