"""What the headers of the input files tell a plan, which reads no further."""

from collections.abc import Mapping
from pathlib import Path

from linkstack.common.read.names import Wanted, squashed
from linkstack.common.read.peek import columns_in, header_in
from linkstack.data.conventions import unexplained_columns
from linkstack.data.files import BESIDE_LINKS, NAME_HEADERS, TEXT_HEADERS, Files

Inputs = Mapping[str, list[Path]]  # by role


def tables_with_dates(inputs: Inputs, files: Files) -> set[str]:
    """Which of `papers` and `train` have a column of dates."""
    papers, train = files.papers, files.train
    asked = {
        "papers": (Wanted.of_subjects(papers.columns[0], papers.date), None),
        "train": (Wanted.of_edges(train.columns, [*train.passed_over, *train.date]), train.header),
    }
    dates = {"papers": set(papers.date), "train": set(train.date) - set(train.ignore)}
    named = {role for role in asked for path in inputs[role] if dates[role] & {*columns_in(path, *asked[role])}}
    return named | {"train"} if train.third == "date" else named


def items_have_text(inputs: Inputs, files: Files) -> bool:
    """Whether items.csv or nodes.csv has a title or a description. A node's mere name says nothing of it."""
    role = "node_attributes" if inputs["node_attributes"] else "item_attributes"
    wanted = Wanted([getattr(files, role).id or "paper"])
    header = {squashed(name) for path in inputs[role] for name in header_in(path, wanted, has_header=True)}
    header -= {"name", "displayname", "fullname"} if inputs["node_attributes"] else set()
    return bool(header & set(map(squashed, (*NAME_HEADERS, *TEXT_HEADERS))))


def links_have_weights(inputs: Inputs, files: Files) -> bool:
    """Whether the training links have a column of weights."""
    named = (name for path in inputs["train"] for name in columns_in(path, _beside_links(files), files.train.header))
    return files.train.third == "weight" or ("weight" in named and "weight" not in files.train.ignore)


def links_have_strange_columns(inputs: Inputs, files: Files) -> bool:
    """Whether a job would refuse them for several columns, as it would the train.csv of the target `online`."""
    wanted = _beside_links(files)
    return any(len(unexplained_columns(header_in(path, wanted), wanted)) > 3 for path in inputs["train"])


def _beside_links(files: Files) -> Wanted:
    return Wanted.of_edges(files.train.columns, [*BESIDE_LINKS, *files.train.passed_over, *files.train.date])
