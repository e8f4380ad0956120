"""`write_report`: from runs to a document, and from there to files."""

import os
from collections.abc import Iterable
from pathlib import Path

from labsreport.errors import InputError
from labsreport.formats import counted, exact, listing, size_ranges
from labsreport.report.document import Block, Bullets, Document, Part, Section, Text, joined, prose
from labsreport.report.experiment import experiment_sections
from labsreport.report.folder import ReportFiles, write_document
from labsreport.report.prediction import prediction_part
from labsreport.report.record import record_section
from labsreport.report.sequences import sequence_part
from labsreport.report.terms import terms_of
from labsreport.runs import Runs, require_runs


def write_report(
    runs: Runs,
    out: str | os.PathLike[str],
    train: Iterable[int] | None = None,
    validate: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
    pdf: bool = True,
) -> ReportFiles:
    """Write report.html, report.tex, tables/, figures/ and, with LaTeX, report.pdf into the folder `out`.

    An earlier report in the folder is replaced; no other file is touched.

    Args:
        train, validate: the sizes to fit the model to, and to test it on. The default is the study's; without
            one, up to three of the largest sizes are held out.
        solver: the solver to predict in full. The default is the first of those that succeeded at most sizes.
        variable: the effort to predict, "evaluations" (the default if the runs have them) or "seconds".
        pdf: whether to run pdflatex.

    >>> import pandas as pd, tempfile
    >>> runs = Runs(pd.DataFrame({"size": 10, "seconds": [0.5]}))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(runs, folder, pdf=False).html.name
    'report.html'
    """
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"out must be the path of a folder, not {out!r}")
    folder = Path(out)
    nearest = next(path for path in [folder.absolute(), *folder.absolute().parents] if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file; give a folder for the report")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {nearest}; choose another folder for the report")
    return write_document(build_document(runs, train, validate, solver, variable), folder, pdf)


def build_document(
    runs: Runs,
    train: Iterable[int] | None = None,
    validate: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
) -> Document:
    require_runs(runs)
    analyses = [prediction_part(runs, train, validate, solver, variable), experiment_sections(runs, variable)]
    if len(runs.solvers) > 1:  # then the comparison is what the reader came for
        analyses.reverse()
    body = joined([*analyses, sequence_part(runs)])

    opening: list[Block] = [Bullets([_outcomes(runs), *body.findings])]
    opening += [f"Note: {note}" for note in runs.notes]
    sections = [Section("Findings", opening), *_problem(runs).sections, *body.sections, record_section(runs)]
    if body.omissions:
        sections.append(Section("What these runs cannot show", [Bullets(body.omissions)]))
    who = listing(runs.solvers) if len(runs.solvers) <= 3 else counted(len(runs.solvers), "solver")
    title = runs.record.get("study", {}).get("title") or f"Run-time analysis of {who}"
    who = f"the solver {who}" if len(runs.solvers) == 1 else who
    return Document(str(title), f"{counted(len(runs), 'run')} of {who} at {_sizes(runs)}", sections)


def _sizes(runs: Runs) -> str:
    sizes, word = runs.table["size"].unique(), terms_of(runs).size
    if len(listed := size_ranges(sizes)) > 60:
        return f"{len(sizes):,} {word}s from {sizes.min()} to {sizes.max()}"
    return f"{word}{'s' * (len(sizes) > 1)} {listed}"


def _outcomes(runs: Runs) -> Text:
    counts = runs.table["status"].value_counts()
    ends = {
        "success": "reached the target",
        "limit": "met a limit",
        "stuck": "got stuck",
        "error": "ended in error",
    }
    if len(counts) == 1:
        return f"{'The one run' if len(runs) == 1 else f'All {len(runs):,} runs'} {ends[counts.index[0]]}."
    clauses = [f"{exact(counts[status])} {words}" for status, words in ends.items() if status in counts]
    return f"Of {len(runs):,} runs, {listing(clauses)}."


def _problem(runs: Runs) -> Part:
    if runs.problem.name != "labs":
        return Part()
    text = prose(
        r"A binary sequence $s_1, \dots, s_L$ of length $L$ has elements $+1$ and $-1$. Its aperiodic "
        r"autocorrelation at lag $k$ is $C_k = \sum_{i=1}^{L-k} s_i s_{i+k}$, and the values at lags $k \ge "
        "1$ are its sidelobes. The peak sidelobe level (PSL) is the largest $|C_k|$ among them, and the "
        "energy $E$ is the sum of their squares. The solvers search for a sequence of least {objective}. "
        "Their effort is measured in seconds, or in evaluations: the number of sequences whose objective "
        "they settled.",
        objective=listing(
            name.replace("psl", "PSL") or "PSL or energy" for name in runs.table["objective"].unique()
        ),
    )
    return Part([Section("The problem", [text])])
