"""A report as one HTML file, with no script and nothing to fetch. Any text that is not `Markup` is escaped."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from linkstack.common.store.files import FilePath, atomic_write

STYLE = Path(__file__).with_name("page.css")
PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1>{lead}{headline}<nav>{contents}</nav></header>
<main>{sections}</main>
</body>
</html>
""")


def write_page(
    path: FilePath,
    title: str,
    headline: Mapping[str, float | None],
    sections: Mapping[str, list[Markup]],
    lead: str = "",
) -> None:
    """Write one HTML file: any `lead`, the headline figures that are not None, then each section's cards."""
    numbered = list(enumerate(sections.items()))
    page = PAGE.format(
        title=title,
        lead=Markup('<p class="lead">{}</p>').format(lead) if lead else "",
        style=Markup(STYLE.read_text(encoding="utf-8")),
        headline=figures({name: f"{value:.4f}" for name, value in headline.items() if value is not None}),
        contents=_joined(Markup('<a href="#s{}">{}</a>').format(number, name) for number, (name, _) in numbered),
        sections=_joined(
            Markup('<section id="s{}"><h2>{}</h2><div class="cards">{}</div></section>').format(n, name, _joined(cards))
            for n, (name, cards) in numbered
        ),
    )
    with atomic_write(path) as file:
        file.write(page.encode())


def card(title: str, body: Markup, note: str = "", wide: bool = False) -> Markup:
    """Make one titled box of a report, with a note under its body. A `wide` one spans the page."""
    template = Markup('<article class="{}"><h3>{}</h3>{}<p class="note">{}</p></article>')
    return template.format("wide" if wide else "", title, body, note)


def figures(values: Mapping[str, str]) -> Markup:
    """Show formatted values, each with its name, as an HTML definition list."""
    entries = (Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(*entry) for entry in values.items())
    return Markup("<dl>{}</dl>").format(_joined(entries))


def bullets(lines: Iterable[str]) -> Markup:
    """Show lines of text as an HTML list, one item each."""
    return Markup("<ul>{}</ul>").format(_joined(Markup("<li>{}</li>").format(line) for line in lines))


def table(rows: pd.DataFrame, decimals: int = 4) -> Markup:
    """Show a DataFrame as an HTML table, without its index. Floats get `decimals` places, and NaN is left blank."""
    kinds = ["number" if pd.api.types.is_numeric_dtype(kind) else "text" for kind in rows.dtypes]

    def line(tag: str, cells: Iterable[str]) -> Markup:
        cell = Markup(f'<{tag} class="{{}}">{{}}</{tag}>')
        return Markup("<tr>{}</tr>").format(_joined(cell.format(*both) for both in zip(kinds, cells, strict=True)))

    def shown(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:,.{decimals}f}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    body = (line("td", map(shown, row)) for row in rows.itertuples(index=False))
    return Markup('<div class="scroll"><table>{}{}</table></div>').format(line("th", rows.columns), _joined(body))


def _joined(parts: Iterable[Markup]) -> Markup:
    return Markup("\n").join(parts)
