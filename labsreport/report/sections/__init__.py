"""The report's sections, by topic. They format results, and compute none."""
