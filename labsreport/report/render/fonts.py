"""The figures' font, cut down to the letters that nearly all labels use.

Each PDF embeds a subset of its fonts, and taking that from the whole font cost as much as all the drawing.
"""

import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from fontTools import subset
from matplotlib import font_manager

from labsreport.report.plots.style import FONT

_FAMILY = "labsreport Sans"
_LETTERS = "".join(map(chr, range(0x20, 0x7F))) + "\xa0\u200b×·−–±≤≥∞…²³¹⁰⁴⁵⁶⁷⁸⁹⁻αδλπ"


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="labsreport-fonts-")


@cache
def slim_fonts() -> dict[Any, Any]:
    """Matplotlib's settings for them. Any other letter comes from the whole font."""
    options = subset.Options(hinting=False, legacy_kern=True, glyph_names=True, notdef_outline=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    for style in ("normal", "oblique"):
        whole = font_manager.findfont(font_manager.FontProperties(family=FONT, style=style))
        path = str(Path(_folder().name, f"{style}.ttf"))
        with subset.load_font(whole, options) as font:
            subsetter = subset.Subsetter(options)
            subsetter.populate(text=_LETTERS)
            subsetter.subset(font)
            subset.save_font(font, path, options)
        entry = font_manager.FontEntry(fname=path, name=_FAMILY, style=style, size="scalable")
        font_manager.fontManager.ttflist.append(entry)
    return {
        "font.family": [_FAMILY, FONT],
        "mathtext.fontset": "custom",
        "mathtext.rm": _FAMILY,
        "mathtext.it": f"{_FAMILY}:oblique",
        "mathtext.cal": "cmsy10",
        "mathtext.fallback": "stixsans",
    }
