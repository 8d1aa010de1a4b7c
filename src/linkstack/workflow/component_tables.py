"""Components' declarations as tables, for the manual, the report and `linkstack components`."""

from collections.abc import Iterable, Mapping, Sequence

from linkstack.common.components.component import Component
from linkstack.features.interface import Block


def declaration(component: Component) -> dict[str, str]:
    """What a component says of itself, as the cells of one row. Names are in backticks."""
    reads = [f"the embedding `{name}`" for name in component.reads] if isinstance(component, Block) else []
    settings = [key for key in component.Settings.model_fields if key != "root"]
    return {
        "Name": f"`{component.name}`",
        "What it does": component.summary,
        "Needs": ", ".join([*component.needs, *reads]),
        "Settings": _names(settings),
        "Gives": _names(component.outputs),
    }


def declarations(components: Iterable[Component]) -> list[dict[str, str]]:
    """A row for each component, in plain text, for the report."""
    rows = ({"Kind": component.kind, **declaration(component)} for component in components)
    return [{name: row[name].replace("`", "") for name in ("Kind", "Name", "What it does", "Needs")} for row in rows]


def markdown_table(components: Iterable[Component]) -> str:
    """A row for each component, without the columns that are the same for all of them."""
    rows: Sequence[Mapping[str, str]] = [declaration(component) for component in components]
    headings = [name for name in rows[0] if len(rows) == 1 or len({row[name] for row in rows}) > 1]
    lines = [headings, ["---"] * len(headings), *([row[name] for name in headings] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
