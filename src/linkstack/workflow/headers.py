"""What the headers of the input files tell a plan, which reads no further."""

from collections.abc import Mapping
from pathlib import Path

from linkstack.common.read.names import Wanted, squashed
from linkstack.common.read.peek import columns_in, header_in
from linkstack.common.settings import ONE_KIND, GraphKind
from linkstack.data.ends import is_event_header, unexplained_columns
from linkstack.data.files import BESIDE_LINKS, NAME_HEADERS, TEXT_HEADERS, Files
from linkstack.data.terms import Terms

Inputs = Mapping[str, list[Path]]  # by role
PACKED_ROW_BYTES = 5
SCHOLARLY_ROLES = ("coauthors", "citations", "wrote", "papers", "authors")


def terms_in(inputs: Inputs, files: Files, kind: GraphKind) -> Terms:
    """What the files call their nodes. With no header, or beside a file such as the citations, authors cite papers."""
    if kind in ONE_KIND:
        return Terms(author="node", paper="node", link="link")
    if not inputs["train"] or any(inputs[role] for role in SCHOLARLY_ROLES):
        return Terms()
    if files.train.layout == "lists":
        return Terms.of_header("user", "item")
    wanted = _beside_links(files)
    header = header_in(inputs["train"][0], wanted, files.train.header)
    own = dict(zip(wanted.named(header), header, strict=True))
    ends = [own[end] for end in files.train.columns] if own.keys() >= {*files.train.columns} else header[:2]
    return Terms.of_header(*(ends if len(ends) == 2 else files.train.columns))


def event_column(inputs: Inputs, files: Files) -> str | None:
    """The header of the links' column that says which relation a row belongs to, if they have one."""
    wanted = _beside_links(files)
    header = header_in(inputs["train"][0], wanted, files.train.header) if inputs["train"] else []
    others = unexplained_columns(header, wanted)
    others = (
        others
        if set(files.train.columns) <= set(wanted.named(header))
        else [one for one in others if one in header[2:]]
    )
    return None if files.train.third else next(filter(is_event_header, others), None)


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


def estimated_links(inputs: Inputs) -> float:
    """The rows of the links' file, at least 1, from its size and the length of its first lines."""
    try:
        with (path := inputs["train"][0]).open("rb") as file:
            sample = file.read(2**16)
    except (IndexError, OSError):  # `check` says what is wrong
        return 1
    row_bytes = (
        PACKED_ROW_BYTES if path.suffix in (".gz", ".parquet") else len(sample) / max(len(sample.splitlines()), 1)
    )
    return max(path.stat().st_size / max(row_bytes, 1), 1)


def has_attributes(inputs: Inputs) -> bool:
    """Whether a table of attributes is there. A nodes.csv may just list the nodes."""
    headers = (header_in(path, Wanted(["node"]), has_header=True) for path in inputs["node_attributes"])
    return bool(inputs["user_attributes"] or inputs["item_attributes"]) or any(len(own) != 1 for own in headers)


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
