"""Effort against size: the trend, and predictions from it. docs/model.md has the formulas."""
