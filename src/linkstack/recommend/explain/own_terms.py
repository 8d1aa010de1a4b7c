"""Reasons in the data's own words: for users and items, for one kind of node, and along further relations."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, degrees, scaled, transposed, without_self
from linkstack.common.read.names import squashed
from linkstack.common.wording import counted
from linkstack.data.terms import plural, with_article
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_entries import Rows, common
from linkstack.graph.queries import Queries
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation
from linkstack.recommend.corpus import Corpus
from linkstack.split.implied import implied_relations

Clauses = list[str]  # one for each pair, which is empty where it does not apply
HUB = 5000  # links. Peers are not sought among so many, so their count is then a lower bound
FIRST_STEPS = 20  # neighbours, from which a path of three links is sought
CLOSE = 0.5  # a cosine
DONE_BY = {
    "bought by": ("buy", "buys", "bought", "purchase", "purchased", "order", "transaction"),
    "viewed by": ("view", "views", "viewed", "pageview", "pv"),
    "put in the cart by": ("cart", "addtocart", "basket"),
    "clicked by": ("click", "clicks"),
    "liked by": ("like", "likes"),
    "played by": ("play", "plays", "listen"),
    "watched by": ("watch",),
    "saved by": ("save", "bookmark", "fav", "favorite", "favourite", "wishlist"),
    "read by": ("read",),
    "cited by": ("cite",),
    "linked to": ("link",),
}


class Asked(NamedTuple):
    """The pairs to give reasons for, each a row of `queries` and a paper."""

    corpus: Corpus
    queries: Queries
    pairs: np.ndarray

    @property
    def own(self) -> Sparse:
        """For each query, the papers that it links to."""
        queries = self.queries
        return self.corpus.graph.history[queries.author] if queries.are_authors else queries.references

    def paths(self, rows: Sparse, arrivals: Rows, side: int, wording: Callable[[int], str]) -> Clauses:
        """`wording` for the number of nodes between a query's row and a paper's, and then one of them."""
        found = common(Rows(rows), arrivals, self.pairs)
        return [
            f"{wording(count)} ({'such as ' * (count > 1)}{self.name_of(side, example)})" if count else ""
            for count, example in zip(found.counts.tolist(), found.examples.tolist(), strict=True)
        ]

    def name_of(self, side: int, number: int) -> str:
        """A name, a title, or else the id."""
        corpus = self.corpus
        if side != PAPER:
            id = str((corpus.other_ids if side == OTHER else corpus.graph.author_ids)[number])
            return " ".join(corpus.names.get(id, id).split())[:48] if side == AUTHOR else id
        return corpus.name_of("paper", number)


def clauses_in_own_terms(asked: Asked) -> Iterator[Clauses]:
    """All that the links say, the weightiest first."""
    graph = asked.corpus.graph
    if not graph.has_one_kind:
        yield _peers(asked, asked.own)
        return
    found = list(_directed(asked)) if graph.kind == "directed" else [_common_neighbours(asked)]
    yield from found
    yield _three_steps(asked, np.array([not any(clauses) for clauses in zip(*found, strict=True)]))
    cosines = np.einsum(
        "ij,ij->i", graph.vectors[asked.queries.author[asked.pairs[:, 0]]], graph.vectors[asked.pairs[:, 1]]
    )
    yield [f"close in content (cosine {cosine:.2f})" if cosine >= CLOSE else "" for cosine in cosines.tolist()]
    yield _same_category(asked)


def _same_category(asked: Asked) -> Clauses:
    """The rarest value that both ends have, in any attribute that is a category."""
    graph, (rows, targets) = asked.corpus.graph, asked.pairs.T
    clauses, fewest = [""] * len(targets), np.full(len(targets), graph.n_papers / 2)
    for name, (codes, values, counts) in _categories(graph).items():
        own = codes[targets]
        for row in np.flatnonzero((own == codes[asked.queries.author[rows]]) & (own >= 0) & (counts[own] < fewest)):
            clauses[row], fewest[row] = f"the same {name} ({' '.join(values[own[row]].split())[:48]})", counts[own[row]]
    return clauses


@once_per_graph
def _categories(graph: Graph) -> dict[str, tuple[np.ndarray, list[str], np.ndarray]]:
    """For each such attribute: every node's place among its values or -1, the values, and how many nodes have each."""
    table, found = graph.attributes("paper"), {}
    for name in (name for name, kind in table.attrs["kinds"].items() if kind == "category"):
        codes, values = table[name].where(table[name] != "").factorize()
        found[name] = codes, list(values), np.bincount(codes[codes >= 0], minlength=1)
    return found


def in_general(graph: Graph, paper: int) -> str:
    """For a pair of which nothing else can be said."""
    terms, count = graph.terms, int(np.diff(graph.readers.indptr[paper : paper + 2])[0])
    if graph.kind == "undirected":
        return f"the target has {counted(int(np.diff(graph.adjacency.indptr[paper : paper + 2])[0]), 'neighbour')}"
    if graph.kind == "directed":
        return f"{terms.counted(count, 'author')} {_link(count)} to the target"
    return (
        f"{_done_by(terms.link)} {terms.counted(count, 'author')}"
        if count
        else f"no {terms.author} is linked to it yet"
    )


def own_edges(asked: Asked) -> Iterator[Clauses]:
    """The pair's own edge, in each relation that links tend to have too. A low rating is no reason."""
    graph, (rows, papers) = asked.corpus.graph, asked.pairs.T
    pairs = np.column_stack([asked.queries.author[rows], papers])
    implied = [name for name in implied_relations(graph) if name in graph.relation_counts]
    for name in sorted(implied, key=lambda name: graph.relation_counts[name].nnz):  # a cart says more than a view
        wording = f"already joined by “{name}”" if graph.has_one_kind else f"{_done_by(name)} you"
        counts = _edges(graph, name).at(pairs).astype(int).tolist()
        yield [f"{wording} {count:,} times" if count > 1 else wording * count for count in counts]


def clauses_of_relations(asked: Asked) -> Iterator[Clauses]:
    """Short paths over each further relation."""
    graph = asked.corpus.graph
    for relation in graph.relations:
        if relation.end == OTHER:
            yield _by_further_kind(asked, relation)
        elif relation.start == relation.end:
            yield _by_own_kind(asked, relation)
        elif relation.name in implied_relations(graph):
            # For someone with links, those say more.
            is_new = degrees(asked.own) == 0
            yield _peers(asked, graph.relation_counts[relation.name][asked.queries.author], relation.name, is_new)


def _peers(asked: Asked, own: Sparse, name: str = "", wanted: np.ndarray | bool = True) -> Clauses:
    """Those who link to the paper, and to one of the query's `own` too, or reach that by the relation `name`."""
    graph, terms = asked.corpus.graph, asked.corpus.terms
    others = _edges_back(graph, name) if name else graph.readers
    is_hub, own = degrees(others) > HUB, scaled(own, rows=np.broadcast_to(wanted, own.shape[0]))
    is_partial, own = own @ is_hub > 0, scaled(own, columns=~is_hub)
    own.eliminate_zeros()
    peers = without_self(own @ others, asked.queries.itself)
    counts = common(Rows(peers), _links(graph, "in"), asked.pairs).counts.tolist()
    who = f"with {with_article(terms.paper)} " + (
        f"{_done_by(name)} both them and you" if name else "in common with you"
    )

    def wording(row: int, count: int) -> str:
        return f"{_done_by(terms.link)} {'at least ' * bool(is_partial[row])}{terms.counted(count, 'author')} {who}"

    return [wording(row, count) if count else "" for row, count in zip(asked.pairs[:, 0].tolist(), counts, strict=True)]


def _by_own_kind(asked: Asked, relation: Relation) -> Clauses:
    graph, terms, edges = asked.corpus.graph, asked.corpus.terms, _either_way(asked.corpus.graph, relation.name)
    by = f"by “{relation.name}”"
    if graph.has_one_kind:
        return asked.paths(
            edges.matrix[asked.queries.author],
            edges,
            AUTHOR,
            lambda count: f"{counted(count, 'common neighbour')} {by}",
        )
    if relation.start == PAPER:
        return asked.paths(
            asked.own, edges, PAPER, lambda count: f"joined {by} to {count:,} of your {plural(terms.paper)}"
        )
    return asked.paths(
        edges.matrix[asked.queries.author],
        _links(graph, "in"),
        AUTHOR,
        lambda count: f"{_done_by(terms.link)} {terms.counted(count, 'author')} joined to you {by}",
    )


def _by_further_kind(asked: Asked, relation: Relation) -> Clauses:
    """It names one node of that kind, such as a brand, and counts the paths by way of that one."""
    graph, terms, members = asked.corpus.graph, asked.corpus.terms, _edges(asked.corpus.graph, relation.name)
    if graph.has_one_kind:
        own, arrivals, wording = members.matrix[asked.queries.author], members, "the same {kind} ({name})"
    elif relation.start == PAPER:
        own, arrivals = asked.own @ members.matrix.sign(), members
        wording = "the same {kind} ({name}) as {count:,} of your {papers}"
    else:
        own, arrivals = members.matrix[asked.queries.author], _readers_by_kind(graph, relation.name)
        wording = "{done_by} {authors} in your {kind} ({name})"
    rows = Rows(own)
    examples = common(rows, arrivals, asked.pairs).examples
    counting, end = (rows, 0) if relation.start == PAPER else (arrivals, 1)
    counts = counting.at(np.column_stack([asked.pairs[:, end], examples.clip(0)])).astype(int).tolist()
    fixed = {"kind": relation.other, "papers": plural(terms.paper), "done_by": _done_by(terms.link)}
    return [
        wording.format(**fixed, name=asked.name_of(OTHER, example), count=count, authors=terms.counted(count, "author"))
        if example >= 0
        else ""
        for example, count in zip(examples.tolist(), counts, strict=True)
    ]


def _common_neighbours(asked: Asked) -> Clauses:
    neighbours = _links(asked.corpus.graph, "either")
    return asked.paths(
        _first_step(asked, neighbours), neighbours, AUTHOR, lambda count: counted(count, "common neighbour")
    )


def _directed(asked: Asked) -> Iterator[Clauses]:
    graph, (rows, targets) = asked.corpus.graph, asked.pairs.T
    outgoing, incoming = _links(graph, "out"), _links(graph, "in")
    from_source, to_source = _first_step(asked, outgoing), incoming.matrix[asked.queries.author]
    is_back = outgoing.at(np.column_stack([targets, asked.queries.author[rows]])) > 0
    yield ["the target links to the source" * back for back in is_back.tolist()]

    def nodes(count: int) -> str:
        return graph.terms.counted(count, "author")

    yield asked.paths(
        from_source, incoming, AUTHOR, lambda n: f"the source links to {nodes(n)} that {_link(n)} to the target"
    )
    yield asked.paths(from_source, outgoing, AUTHOR, lambda n: f"both link to {'the same ' * (n > 1)}{nodes(n)}")
    yield asked.paths(to_source, incoming, AUTHOR, lambda n: f"{nodes(n)} {_link(n)} to both")
    yield asked.paths(
        to_source, outgoing, AUTHOR, lambda n: f"the target links to {nodes(n)} that {_link(n)} to the source"
    )


def _three_steps(asked: Asked, wanted: np.ndarray) -> Clauses:
    """One path of three links, for each of the `wanted` pairs where the first few neighbours lead to any."""
    graph, clauses = asked.corpus.graph, [""] * len(asked.pairs)
    neighbours = _links(graph, "either")
    first, places = _first_step(asked, neighbours), np.flatnonzero(wanted)
    rows, targets = asked.pairs[places].T
    owners, steps = np.nonzero(np.arange(FIRST_STEPS) < np.diff(first.indptr)[rows, None])
    seconds, ends = first.indices[first.indptr[rows[owners]] + steps], targets[owners]
    thirds = common(neighbours, neighbours, np.column_stack([seconds, ends])).examples
    is_path = (thirds >= 0) & (seconds != ends) & (thirds != asked.queries.author[rows[owners]])
    direction = ", in any direction," if graph.kind == "directed" else ""
    for path in np.flatnonzero(is_path)[np.unique(owners[is_path], return_index=True)[1]]:
        between = " and ".join(asked.name_of(AUTHOR, nodes[path]) for nodes in (seconds, thirds))
        clauses[places[owners[path]]] = f"a path of 3 links{direction} joins them, by way of {between}"
    return clauses


def _first_step(asked: Asked, edges: Rows) -> Sparse:
    return edges.matrix[asked.queries.author] if asked.queries.are_authors else asked.queries.references


def _link(count: int) -> str:
    return "links" if count == 1 else "link"


def _done_by(name: str) -> str:
    """`bought by` for buy. A verb that we do not know is quoted."""
    return next((words for words, names in DONE_BY.items() if squashed(name) in names), f"joined by “{name}” to")


@once_per_graph
def _links(graph: Graph, direction: str) -> Rows:
    links = graph.adjacency if direction == "either" else graph.history if direction == "out" else graph.readers
    return Rows(without_self(links, np.arange(links.shape[0])) if graph.has_one_kind else links)


@once_per_graph
def _edges(graph: Graph, name: str) -> Rows:
    return Rows(graph.relation_counts[name])


@once_per_graph
def _edges_back(graph: Graph, name: str) -> Sparse:
    return transposed(graph.relation_counts[name])


@once_per_graph
def _either_way(graph: Graph, name: str) -> Rows:
    edges = graph.relation_counts[name]
    return Rows(without_self(edges + edges.T, np.arange(edges.shape[0])))


@once_per_graph
def _readers_by_kind(graph: Graph, name: str) -> Rows:
    return Rows(graph.readers @ graph.relation_counts[name].sign())
