"""A file for each format: a path in and tables out, or the reverse."""
