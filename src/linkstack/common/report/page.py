"""A report as one HTML file, with no script and nothing to fetch. Any text that is not `Markup` is escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template
from markupsafe import Markup

from linkstack.common.store.files import FilePath, atomic_write

STYLE, TEMPLATE = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.html"))
MACROS: Any = Template(TEMPLATE, autoescape=True, trim_blocks=True).module
card, figures, bullets = MACROS.card, MACROS.figures, MACROS.bullets  # a titled box, named values and a list


def write_page(
    path: FilePath,
    title: str,
    headline: Mapping[str, float | None],
    sections: Mapping[str, list[Markup]],
    lead: str = "",
) -> None:
    """Write one HTML file: any `lead`, the headline figures that are not None, then each section's cards."""
    shown = {name: f"{value:.4f}" for name, value in headline.items() if value is not None}
    with atomic_write(path) as file:
        file.write(MACROS.page(title, lead, shown, sections, STYLE).encode())


def table(rows: pd.DataFrame, decimals: int = 4) -> Markup:
    """Show a DataFrame as an HTML table, without its index. Floats get `decimals` places, and NaN is left blank."""

    def shown(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:,.{decimals}f}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    kinds = ["number" if pd.api.types.is_numeric_dtype(kind) else "text" for kind in rows.dtypes]
    return MACROS.table(kinds, rows.columns, (map(shown, row) for row in rows.itertuples(index=False)))
