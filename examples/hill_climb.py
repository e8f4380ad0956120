"""A LABS solver written as a Python function. Run it with: labsreport run hill_climb.toml --store FILE"""

import numpy as np

import labsreport as lr


def hill_climb(length, seed, max_evaluations, patience):
    """Flip one element at a time, keep what is no worse, and restart after `patience` vain sweeps."""
    rng = np.random.default_rng(seed)
    best, energy, vain = length, np.inf, np.inf
    for evaluations in range(1, max_evaluations + 1):
        if vain >= patience * length:
            sequence, energy, vain = rng.choice([-1, 1], length), np.inf, 0
        trial = sequence.copy()
        trial[rng.integers(length)] *= -1
        if lr.psl(trial) < best:
            best = lr.psl(trial)
            # Each yield is checked and joins the trace. The one that meets the target ends the run.
            yield {"sequence": trial, "evaluations": evaluations}
        trial_energy = lr.energy(trial)
        vain = 0 if trial_energy < energy else vain + 1
        if trial_energy <= energy:
            sequence, energy = trial, trial_energy
    yield {"evaluations": max_evaluations}  # what the failed run spent in all
