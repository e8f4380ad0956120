"""Which family of distributions the run times follow, and what restarts would gain."""
