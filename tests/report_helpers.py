"""Simulated runs for the tests of the report, and ways to read a report back."""

import html
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from labsreport.report.render.html import render_html
from labsreport.runs import Runs

HOSTILE = ["a_b & 50% $x$ <script>", "=1+1", "Škoda", "Поиск 搜索", "_x[1]*\\input{y}#^~"]

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def exponential_table(sizes=range(10, 18), runs=40, solver="walk", seed=0):
    """The mean is 100·1.5^size evaluations."""
    size = np.repeat(list(sizes), runs)
    evaluations = np.ceil(np.random.default_rng(seed).exponential(100 * 1.5**size))
    return pd.DataFrame(
        {"solver": solver, "size": size, "evaluations": evaluations, "seconds": evaluations * 1e-6}
    )


def exponential_runs(*args, **options):
    return Runs(exponential_table(*args, **options))


def visible_text(page):
    body = re.sub(r"<(script|style)>.*?</\1>", "", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]+>", "", body)).replace("\xa0", " ")


def document_text(document):
    """What a reader of the HTML sees, without the cost of drawing."""
    return visible_text(render_html(document, {figure.name: b"" for figure in document.figures}))


def latex_complaints(folder, name="report.tex"):
    """Errors, overfull boxes and missing glyphs."""
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "-draftmode", name]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    log = (folder / name).with_suffix(".log").read_text(errors="replace")
    return re.findall(
        r"^(?:! |Overfull|Missing character|LaTeX Warning: Float too large).*", log, re.MULTILINE
    )
