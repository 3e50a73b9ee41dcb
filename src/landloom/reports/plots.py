"""Charts, as SVG."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

INK, _RULE = "#44505a", "#dde2e6"
STYLE: Any = {
    "font.size": 10,
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "svg.hashsalt": "landloom",
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _RULE,
    "axes.labelcolor": INK,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": _RULE,
    "xtick.color": INK,
    "ytick.color": INK,
}


def address(figure: Figure) -> str:
    """Return a figure as an address that a page can hold. Call it within `STYLE`."""
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()


def signature_plot(
    bands: Sequence[str], classes: Sequence[tuple[str, NDArray[Any]]], unit: str
) -> str:
    """Plot each class's median and middle half; a class is its colour and (pixels, bands)."""
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(5.6, 3.9), layout="constrained")
        axes, places = figure.add_subplot(), np.arange(len(bands))
        edged = [withStroke(linewidth=2.8, foreground="#00000055")]  # pale colours need an edge
        for colour, values in classes:
            low, median, high = np.percentile(values, (25, 50, 75), axis=0)
            axes.fill_between(places, low, high, color=colour, alpha=0.16, linewidth=0)
            dots = "o" if len(bands) <= 20 else ""
            axes.plot(
                median, color=colour, linewidth=2, marker=dots, markersize=3.5, path_effects=edged
            )
        step = len(bands) // 16 + 1
        names = [name if len(name) < 20 else f"…{name[-18:]}" for name in bands[::step]]
        slanted = sum(map(len, names)) > 45
        axes.set_xticks(
            places[::step], names, rotation=45 * slanted, ha="right" if slanted else "center"
        )
        axes.set_ylabel(unit)
        return address(figure)
