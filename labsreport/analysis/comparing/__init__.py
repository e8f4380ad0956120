"""Which solver is better: the tests, the speed-up and the verdict."""
