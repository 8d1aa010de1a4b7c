"""A list as a table in the terminal, and the warnings about its settings."""

import sys
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from linkstack.library.catalogue import link_or_search
from linkstack.library.cleaning import one_line
from linkstack.library.collection.models import Models
from linkstack.library.collection.settings import Project
from linkstack.library.lists import Entry, ReadingList

WIDEST, MARGIN = 110, 16


def show_list(listed: ReadingList) -> None:
    """Print each paper's year, title, authors and reason, and then the links of those that have no title."""
    console = Console(highlight=False, markup=False, emoji=False)
    whole_titles = max(
        [
            WIDEST,
            *(
                max(
                    cell_len(entry.label),
                    len(entry.interest + entry.reason),
                    len(entry.advice),
                    len(link_or_search(entry.work)) if not entry.work.title else 0,
                )
                + MARGIN
                for entry in listed.entries
            ),
        ]
    )  # so that grep finds them
    console.width = min(console.width, WIDEST) if sys.stdout.isatty() else whole_titles
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("#", justify="right")
    table.add_column("Year")
    table.add_column("Title, authors and reason", overflow="fold")
    for rank, entry in enumerate(listed.entries, start=1):
        lines = [Text.assemble((_badge(entry), "bold green"), (entry.label, "bold")), Text(entry.reason, "dim")]
        if entry.interest:
            lines[1] = Text.assemble((f"[{entry.interest}] ", "cyan"), (entry.reason, "dim"))
        if second := entry.byline if entry.work.title else link_or_search(entry.work):
            lines.insert(1, Text(second))
        if entry.advice:
            lines.append(Text(entry.advice, "cyan"))
        table.add_row(str(rank), entry.work.date[:4], Text("\n").join(lines))
    with console.capture() as captured:
        console.print(Text(listed.heading, "bold"), "", table, sep="\n")
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
    if listed.untitled:
        print("\nAlso worth a look, but known only by an id:")
        print("\n".join(f"  {_badge(entry)}{entry.label}  {entry.advice}".rstrip() for entry in listed.untitled))


def show_warnings(models: Models) -> None:
    """Print which of the user's settings and trained models the lists do not follow."""
    here, project, folder, lines = Project.at(Path()), models.project, models.folder, []
    if project.distrusted:
        lines.append(
            f"{folder} was trained with a setting `{project.distrusted}` that you did not give here, so that is not "
            "used. If it is yours, run `linkstack train` on the collection from the folder of its config.yaml."
        )
    elif here.config and here.config != project.config and here.folder != project.folder:
        lines.append(f"{folder} keeps its own settings. `linkstack train` gives it those of config.yaml here.")
    for line in [*lines, *models.warnings()]:
        print(f"warning: {one_line(line)}", file=sys.stderr)


def _badge(entry: Entry) -> str:
    return "NEW " if entry.is_new else ""
