"""All that it takes to write a component of one's own. This module is public; see docs/components.md."""

from linkstack.common.machine import require_full_install

require_full_install("components of your own")  # before an import can fail with no advice

from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range
from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, degrees, row_normalised, unit_rows
from linkstack.common.settings import Section
from linkstack.common.store.arrays import Columns
from linkstack.embeddings.interface import Embedding
from linkstack.embeddings.pyg import PyGEmbedding
from linkstack.features.interface import Block, QueryBlock
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import Batch, Terms, by_author, hop
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.candidates import QueryRetriever, Retriever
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
