"""Puts a report's files into a folder that may hold the user's own."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from labsreport.errors import InputError
from labsreport.report.document import Document, Table
from labsreport.report.labels import as_typed
from labsreport.report.render.drawing import render_figure
from labsreport.report.render.html import render_html
from labsreport.report.render.latex import render_latex, render_table
from labsreport.runs import spreadsheet_text

MANIFEST = ".labsreport-files.json"  # a checksum for each file of the last report
_OUR_NAMES = re.compile(r"report\.(html|tex|pdf)|(tables|figures)/[a-z0-9-]+\.(tex|csv|pdf|png)")
_LATEX_SECONDS = 300


@dataclass(frozen=True)
class ReportFiles:
    """What was written. If a PDF was wanted and could not be made, `pdf_problem` says why."""

    html: Path
    tex: Path
    pdf: Path | None
    tables: tuple[Path, ...]
    figures: tuple[Path, ...]
    pdf_problem: str | None


def write_document(document: Document, folder: Path, pdf: bool = True) -> ReportFiles:
    """Render everything first, so that a failure leaves the folder's earlier report whole."""
    files = _render(document)
    problem = None
    if pdf:
        try:
            files["report.pdf"] = _compile(files)
        except _NoPdf as error:
            problem = str(error)
    _install(files, folder)
    return ReportFiles(
        html=folder / "report.html",
        tex=folder / "report.tex",
        pdf=folder / "report.pdf" if "report.pdf" in files else None,
        tables=tuple(folder / name for name in files if name.startswith("tables/")),
        figures=tuple(folder / name for name in files if name.startswith("figures/")),
        pdf_problem=problem,
    )


def _render(document: Document) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for figure in document.figures:
        files |= {
            f"figures/{figure.name}.{suffix}": data
            for suffix, data in render_figure(figure, document.width, document.solvers).items()
        }
    for table in document.tables:
        files[f"tables/{table.name}.tex"] = render_table(table).encode()
        files[f"tables/{table.name}.csv"] = _csv(table).encode()
    images = {figure.name: files[f"figures/{figure.name}.png"] for figure in document.figures}
    files["report.html"] = render_html(document, images).encode()
    files["report.tex"] = render_latex(document).encode()
    return files


def _csv(table: Table) -> str:
    guarded = table.data.astype(object).map(
        lambda cell: spreadsheet_text(as_typed(cell)) if isinstance(cell, str) else cell
    )
    return guarded.to_csv(index=False, lineterminator="\n")


def _write_all(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


class _NoPdf(Exception):
    """Why LaTeX made no PDF."""


def _compile(files: Mapping[str, bytes]) -> bytes:
    if not shutil.which("pdflatex"):
        raise _NoPdf("pdflatex is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        _write_all(files, Path(scratch))
        for options in (["-draftmode"], []):  # the first pass only collects the references
            command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", *options]
            try:
                done = subprocess.run(
                    [*command, "report.tex"],
                    cwd=scratch,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    errors="replace",
                    timeout=_LATEX_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise _NoPdf(f"pdflatex did not finish in {_LATEX_SECONDS} s") from None
            if done.returncode:
                complaint = re.search(r"^! (.*)", done.stdout, re.MULTILINE)
                raise _NoPdf(f"pdflatex failed: {complaint[1] if complaint else 'it gave no reason'}")
        return Path(scratch, "report.pdf").read_bytes()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _earlier_files(folder: Path) -> set[str]:
    """The files that an earlier report left in `folder`, and that nobody has changed since."""
    path = folder / MANIFEST
    if not path.exists():
        return set()
    try:
        checksums = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(
            f"{path} is damaged; delete it and the old report, or choose another folder"
        ) from None
    present = {name for name in checksums if _OUR_NAMES.fullmatch(str(name)) and (folder / name).is_file()}
    unchanged = {name for name in present if _checksum((folder / name).read_bytes()) == checksums[name]}
    if "report.tex" in unchanged and (folder / "report.pdf").is_file() and (folder / "report.log").is_file():
        unchanged.add("report.pdf")  # the user ran pdflatex on our report.tex
    return unchanged


def _install(files: Mapping[str, bytes], folder: Path) -> None:
    earlier = _earlier_files(folder)
    for name, data in files.items():
        path = folder / name
        if path.exists() and name not in earlier and not (path.is_file() and path.read_bytes() == data):
            raise InputError(
                f"{path} was edited, or is not from a report, and would be overwritten; "
                "move it away or choose another folder"
            )
    for name in {"", *(os.path.dirname(name) for name in files)}:
        (folder / name).mkdir(parents=True, exist_ok=True)

    checksums = {name: _checksum(data) for name, data in files.items()}
    everything = {**files, MANIFEST: json.dumps(checksums, indent=1).encode()}
    with tempfile.TemporaryDirectory(dir=folder, prefix=".labsreport-") as staging:
        _write_all(everything, Path(staging))  # a full disk shows here, before anything is replaced
        for name in earlier - set(files):
            (folder / name).unlink()
        for name in everything:
            shutil.move(Path(staging, name), folder / name)
