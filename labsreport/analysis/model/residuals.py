"""The correction of the fitted family by the runs' own distribution, where the two disagree.

No one family fits all real run times: some have two modes, or a few runs that are far slower than the rest.
"""

import numpy as np
from scipy import special

from labsreport.analysis.sample import Floats, Sample, Z
from labsreport.prediction.forecast import LEVELS
from labsreport.prediction.regression import lattice

_LOGITS = special.logit(LEVELS)
_STREAM = 6  # of quasi-random numbers, apart from those of the regressions


def corrected(standard: Floats, residuals: Sample, design_effect: float) -> Floats:
    """Move the fitted quantiles towards the Kaplan-Meier quantiles of the residuals (James-Stein shrinkage).

    `standard` has, for each posterior draw, the quantiles of the standardised log run time at `LEVELS`.
    `residuals` has the exponential of that quantity for each run. Nothing moves if the two distributions
    differ by no more than the sampling error. Beyond the residuals, the fitted tails continue.
    """
    curve, family = residuals.curve, np.median(standard, axis=0)
    observed, positions = np.log(curve.effort), curve.plotting_positions
    # Probabilities are compared as logits, on which their sampling error is nearly normal.
    logits = special.logit(positions)
    errors = np.sqrt(design_effect) * (curve.high - curve.low) / (2 * Z * positions * (1 - positions))
    levels = np.clip(_LOGITS, logits[0], logits[-1])
    error = np.interp(levels, logits, errors)
    z_scores = (np.interp(np.interp(levels, logits, observed), family, _LOGITS) - levels) / error
    share = 1 - 1 / max(np.mean(z_scores[np.unique(levels, return_index=True)[1]] ** 2), 1)
    drawn = np.interp(levels + error * lattice(_STREAM)[1][:, None], logits, observed)
    return np.sort(standard + share * (drawn - np.interp(levels, _LOGITS, family)), axis=1)
