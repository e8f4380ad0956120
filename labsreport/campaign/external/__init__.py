"""The user's own solvers. They run in other processes, so that no crash or hang reaches the campaign."""
