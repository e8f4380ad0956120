"""Draws a figure of the document, and saves it as PDF and PNG."""

import gc
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib.figure
from matplotlib.backends.backend_agg import FigureCanvasAgg

from labsreport.report.document import COLUMN_WIDTH, Figure
from labsreport.report.plots.style import house_style


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """Embedding a font makes so many objects that the collector would take a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collecting_afterwards()
def render_figure(
    figure: Figure, width: float = COLUMN_WIDTH, solvers: Sequence[str] = ()
) -> dict[str, bytes]:
    """The figure's files by suffix. They hold no date, so the same figure gives the same bytes."""
    with house_style(solvers):
        sheet = matplotlib.figure.Figure(figsize=(width, figure.height), dpi=300)
        FigureCanvasAgg(sheet)
        sheet.set_layout_engine("constrained", w_pad=0.03, h_pad=0.03)
        panels = sheet.subplots(*figure.grid, sharex=figure.shared, sharey=figure.shared, squeeze=False)
        figure.draw(*panels.flat)

        legends = [legend for ax in sheet.axes if (legend := ax.get_legend())]
        sheet.set_figheight(
            figure.height + sum(box.get_window_extent().height for box in legends) / sheet.dpi
        )
        # Laying out costs more than drawing, so it is done once for both formats.
        engine = sheet.get_layout_engine()
        assert engine is not None
        engine.execute(sheet)
        sheet.set_layout_engine(None)

        files = {}
        for suffix, metadata in [("pdf", {"CreationDate": None}), ("png", {})]:
            stream = io.BytesIO()
            sheet.savefig(stream, format=suffix, metadata=metadata)
            files[suffix] = stream.getvalue()
        return files
