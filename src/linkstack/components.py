"""All that it takes to write a component of one's own. This module is public; see docs/components.md."""

from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse, degrees, row_normalised, unit_rows
from linkstack.core.settings import Section
from linkstack.core.store.arrays import Columns
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.search import EarlyStop, Range
from linkstack.papers.embeddings.interface import Embedding
from linkstack.papers.embeddings.pyg import PyGEmbedding
from linkstack.papers.features.interface import Block, QueryBlock
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.graph.paths import Batch, Terms, by_author, hop
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.retrieval import QueryRetriever, Retriever
from linkstack.stackers.interface import Predict, Record, Stacker

__all__ = [
    "Batch",
    "Block",
    "Columns",
    "EarlyStop",
    "Embedding",
    "Fitting",
    "Graph",
    "InputError",
    "Predict",
    "PyGEmbedding",
    "Queries",
    "QueryBlock",
    "QueryRetriever",
    "Range",
    "Record",
    "Retriever",
    "Section",
    "Sparse",
    "Stacker",
    "Terms",
    "by_author",
    "degrees",
    "hop",
    "once_per_graph",
    "row_normalised",
    "unit_rows",
]
