"""Figures of results, for the report or for your own axes."""
