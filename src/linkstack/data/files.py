"""The section `files` of the config: what each input file and its columns are called."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from linkstack.common.settings import OneOrMore, Section, distinct

DATE_HEADERS = ["date", "year"]  # a row takes its date from the first of these that it fills
RECBOLE_OTHERS = ("rating:float", "timestamp:float")
BESIDE_LINKS = (*DATE_HEADERS, "weight", "label")
NAME_HEADERS = ("title", "name", "display name", "full name", "movie title", "book title", "product name", "item name")
TEXT_HEADERS = ("abstract", "description", "summary", "overview", "text")
EVENT_HEADERS = (  # of a column that says which relation a row belongs to
    *("event", "event type", "event name", "action", "action type", "behavior", "behavior type", "behaviour"),
    *("behaviour type", "interaction", "interaction type", "relation", "relation type", "edge type", "type"),
)
MOST_RELATIONS = 12  # beside the target
TEST_ROLES = {"test", "test_links", "validation", "sample"}  # nothing is learned from these
ATTRIBUTE_ROLES = ("user_attributes", "item_attributes", "node_attributes")
TWO_KIND_ROLES = ("coauthors", "citations", "wrote", "authors", "user_attributes", "item_attributes")


class TableFile(Section):
    """A table of edges: its name, the headers of its two ends, and what its other columns are."""

    name: str
    columns: Annotated[list[str], Field(min_length=2, max_length=2), AfterValidator(distinct)]
    ignore: list[str] = Field(default_factory=list)
    header: bool | None = None  # whether its first line is one. None: if it looks like one
    third: Literal["weight", "date", "label"] | None = None  # None: what the column's header says

    @property
    def dates(self) -> list[str]:
        """The headers that may date a row."""
        return DATE_HEADERS

    @property
    def passed_over(self) -> list[str]:
        """The headers of the columns that are not read."""
        return [*self.ignore, *(name for name in RECBOLE_OTHERS if name not in self.dates)]


class LinkFile(TableFile):
    """The table of links, whose dates are used."""

    date: OneOrMore = Field(default=DATE_HEADERS)
    layout: Literal["pairs", "lists"] = "pairs"  # lists: an author and then all their papers on each line
    event: str | None = None  # the header of a column that says which relation a row belongs to

    @property
    def dates(self) -> list[str]:
        return self.date


class RelationFile(Section):
    """A table of a further relation: its name, and the kinds of node that it joins. The rest is as for any edges."""

    name: str
    joins: Annotated[list[str], Field(min_length=2, max_length=2)]
    columns: Annotated[list[str], Field(min_length=2, max_length=2), AfterValidator(distinct)] | None = None
    ignore: list[str] = Field(default_factory=list)
    header: bool | None = None
    third: Literal["weight", "date", "label"] | None = None
    date: OneOrMore = Field(default=DATE_HEADERS)


def plain_or_zipped(folder: Path, name: str) -> Path:
    """The file of this name, or with .gz added if only that exists."""
    zipped = folder / f"{name}.gz"
    return zipped if zipped.exists() and not (folder / name).exists() else folder / name


def config_key(role: str) -> str:
    """Of a file's section. A further relation's role is its key already."""
    return role if "." in role else f"files.{role}"


class PaperFile(Section):
    """The table of papers: its name, and the headers of the id, the title, the abstract and the date."""

    name: str = "papers.csv"
    columns: Annotated[list[str], Field(min_length=2, max_length=3), AfterValidator(distinct)] = Field(
        default=["paper", "title", "abstract"]
    )
    date: OneOrMore = Field(default=DATE_HEADERS)


class AttributeFile(Section):
    """A table of some nodes' attributes: its name, the header of its ids, and columns to leave out."""

    name: str
    id: str | None = None  # None: the column with the usual name, or else the first
    ignore: list[str] = Field(default_factory=list)


class SampleFile(Section):
    """A submission whose shape ours should have, and what its answers are to be."""

    name: str = "sample_submission.csv"
    holds: Literal["auto", "labels", "probabilities"] = "auto"

    def holds_for(self, metric: str) -> str:
        """Every metric but F1 needs probabilities. With F1, `auto` leaves it to the sample."""
        return "probabilities" if self.holds == "auto" and metric != "f1" else self.holds


class VectorFile(Section):
    """The papers' vectors, and the file that says which paper each row describes."""

    name: str | None = None  # None: feature.pkl or feature.npy
    ids: str = "feature_ids.txt"


class Files(Section):
    """Every input file, by its role. The default names are the competition's."""

    train: LinkFile = LinkFile(name="bipartite_train_ann.txt", columns=["author", "paper"])
    test: TableFile = TableFile(name="bipartite_test_ann.txt", columns=["author", "paper"])
    validation: TableFile = TableFile(name="validation.csv", columns=["author", "paper"])
    sample: SampleFile = SampleFile()
    test_links: LinkFile = LinkFile(name="test_links.csv", columns=["author", "paper"])
    coauthors: TableFile = TableFile(name="author_file_ann.txt", columns=["author", "coauthor"])
    citations: TableFile = TableFile(name="paper_file_ann.txt", columns=["paper", "cited"])
    wrote: TableFile = TableFile(name="wrote.csv", columns=["author", "paper"])
    papers: PaperFile = PaperFile()
    authors: TableFile = TableFile(name="authors.csv", columns=["author", "name"])
    user_attributes: AttributeFile = AttributeFile(name="users.csv")
    item_attributes: AttributeFile = AttributeFile(name="items.csv")
    node_attributes: AttributeFile = AttributeFile(name="nodes.csv")
    vectors: VectorFile = VectorFile()
