"""Figures as files for a paper, rendered by Matplotlib."""

import io
import threading
from collections.abc import Sequence
from typing import Any

import holoviews as hv
import holoviews.plotting.mpl
import matplotlib as mpl
import numpy as np

from dashboard.figures.catalogue import FIGURES
from dashboard.figures.pen import PAPER
from dashboard.figures.subject import Subject
from sampler.result import Result

FORMATS = ("svg", "pdf", "png")
FILE_NAMES = [f"{name}.{kind}" for name in FIGURES for kind in FORMATS]
DPI = 300
MARGIN_INCHES = 0.1
MOST_VECTOR_DOTS = 10_000
"""More dots than this become an image inside an SVG or PDF file, which would otherwise be slow to open."""
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name between dollar signs is not mathematics.
    "svg.fonttype": "none",  # Text can be edited, here and in the PDF.
    "pdf.fonttype": 42,
    "font.size": 9,
}

mpl.use("agg")  # HoloViews draws through pyplot, which would otherwise open a window's toolkit.
_pyplot_lock = threading.Lock()


def figure_files(subject: Subject, formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
    """Every figure that suits the subject, by file name."""
    return {
        f"{name}.{kind}": content
        for name, figure in FIGURES.items()
        if figure.suits(subject)
        for kind, content in _rendered(figure.draw(subject, PAPER), formats).items()
    }


def tree_svg(result: Result, ids: np.ndarray | None = None) -> str:
    """The best tree as an <svg> element, on white. Empty for measurements, or if the tree failed."""
    subject, figure = Subject.of(result, ids), FIGURES["tree"]
    if not figure.suits(subject):
        return ""
    text = _rendered(figure.draw(subject, PAPER), ["svg"])["svg"].decode()
    return text[text.index("<svg") :]


def _rendered(overlay: hv.Overlay, formats: Sequence[str]) -> dict[str, bytes]:
    buffers = {kind: io.BytesIO() for kind in formats}
    with _pyplot_lock, mpl.rc_context(STYLE):
        figure = hv.renderer("matplotlib").get_plot_state(overlay)  # `hv.render` would plot it twice.
        figure.axes[0].spines[["top", "right"]].set_visible(False)
        for marks in figure.axes[0].collections:
            marks.set_rasterized(len(marks.get_offsets()) > MOST_VECTOR_DOTS)
        bounds = figure.get_tightbbox().padded(MARGIN_INCHES)  # `savefig` would draw twice to find them.
        for kind, buffer in buffers.items():
            figure.savefig(buffer, format=kind, dpi=DPI, bbox_inches=bounds)
    return {kind: buffer.getvalue() for kind, buffer in buffers.items()}
