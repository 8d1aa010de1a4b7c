"""The few kinds of plot that the reports use, as images inside the page."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

STYLE: Any = {
    "axes.prop_cycle": cycler(color=["#1f63ad", "#d9730d", "#2e8b57", "#8e4fa8", "#b5303a", "#6b7280"]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "legend.frameon": False,
    "svg.hashsalt": "linkstack",  # or the same plot would not give the same bytes
    "text.parse_math": False,
}
Curve = tuple[Sequence[float] | np.ndarray, Sequence[float] | np.ndarray]


@mpl.rc_context(STYLE)
def lines(curves: Mapping[str, Curve], x: str, y: str, diagonal: bool = False, marks: Sequence[float] = ()) -> Markup:
    """Plot named curves of (xs, ys) as an inline image, with the axis labels `x` and `y`.

    `diagonal` adds the dotted line y = x, and each of `marks` a dotted vertical line.
    """
    axes = _axes(3.3)
    for name, (xs, ys) in curves.items():
        axes.plot(xs, ys, label=name, marker="o" if len(xs) < 25 else "", markersize=4)
    if diagonal:
        axes.axline((0, 0), slope=1, color="#999", linestyle=":")
    for mark in marks:
        axes.axvline(mark, color="#999", linestyle=":")
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    if len(curves) > 1:
        axes.legend()
    return _image(axes, f"{y} against {x}")


@mpl.rc_context(STYLE)
def bars(values: pd.Series, x: str, decimals: int, errors: pd.Series | None = None) -> Markup:
    """Plot a horizontal bar for each value, named by the index, as an inline image. `x` labels the axis."""
    axes = _axes(0.7 + (0.24 if errors is None else 0.5) * len(values))
    axes.bar_label(axes.barh(values.index.astype(str), values, xerr=errors), fmt=f"%.{decimals}f", padding=3)
    axes.set(xlabel=x, ylim=(len(values) - 0.4, -0.6))
    axes.margins(x=0.17)
    return _image(axes, f"{x}: " + ", ".join(f"{name} {value:.{decimals}f}" for name, value in values.items()))


def _axes(height: float) -> Axes:
    return Figure(figsize=(5, height), layout="constrained").subplots()


def _image(axes: Axes, description: str) -> Markup:
    svg = io.BytesIO()
    axes.get_figure(root=True).savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    template = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
    return template.format(description, base64.b64encode(svg.getvalue()).decode())
