"""Keeps text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

# The marks that start a formula, and those that would make a row a comment or be stripped on reading.
# Text that already starts with apostrophes gets one more, so that the guard can always be taken off again.
_FORMULA = re.compile(r"'*[\s=+\-@#%/]")


def spreadsheet_text(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would take it for a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("saw")
    ("'=1+1", 'saw')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def original_text(cell: str) -> str:
    """The inverse of `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
