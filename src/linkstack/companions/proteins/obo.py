"""Read an OBO file."""

import io
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import obonet

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_lines
from linkstack.companions.proteins.ontology import Ontology

RELATIONS = ("is_a", "part_of")
OBSOLETE = -1


class Obo(NamedTuple):
    """What an OBO file holds: the ontology, and each id's term number or OBSOLETE."""

    ontology: Ontology
    numbers: dict[str, int]  # for every id, alternative and obsolete ones too


def read_obo(path: Path) -> Obo:
    """Read an ontology, and number its terms from the roots down.

    Only is_a and part_of edges within one aspect are kept. A cycle or an undefined parent is refused.
    """
    lines = read_lines(path)
    # obonet fails on a comment above a stanza, and goes by blank lines, which the format does not. It wants a name.
    text = "\n".join(["ontology: unnamed", *lines[~lines.str.startswith("!")]]).replace("\n[", "\n\n[")
    try:
        graph = obonet.read_obo(io.StringIO(text), ignore_obsolete=False)
    except (OSError, ValueError, KeyError, EOFError) as error:
        cause = f"a term has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        quoted = lines.index[lines.isin(str(error).splitlines())]
        raise InputError(
            f"{path}{f', line {quoted[0]},' if len(quoted) else ''} cannot be read as an ontology: {cause}"
        ) from None
    live = {term: tags for term, tags in graph.nodes(data=True) if tags and tags.get("is_obsolete") != "true"}
    if not live:
        raise InputError(f"{path} holds no [Term] that is in use")
    usual = graph.graph.get("default-namespace", [""])[0]
    aspects = {term: tags.get("namespace", usual) for term, tags in live.items()}
    if nameless := [term for term, aspect in aspects.items() if not aspect]:
        raise InputError(f"{path}: {nameless[0]} has no namespace")

    downwards = nx.DiGraph()
    downwards.add_nodes_from(live)
    for child, parent, relation in graph.edges(live, keys=True):
        if relation in RELATIONS and not graph.nodes[parent]:
            raise InputError(f"{path}: {child} {relation} {parent}, which the file does not define")
        if relation in RELATIONS and aspects.get(parent) == aspects[child]:  # as in cafaeval, aspects stay apart
            downwards.add_edge(parent, child)
    try:
        terms = [term for level in nx.topological_generations(downwards) for term in sorted(level)]
    except nx.NetworkXUnfeasible:
        cycle = [parent for parent, _ in nx.find_cycle(downwards)]
        listed = " > ".join([*cycle, cycle[0]])
        raise InputError(f"{path}: these terms form a cycle, each a parent of the next: {listed}") from None

    own = {term: number for number, term in enumerate(terms)}
    alternatives = {other: own.get(term, OBSOLETE) for term, ids in graph.nodes(data="alt_id") for other in ids or ()}
    edges = np.array(sorted((own[child], own[parent]) for parent, child in downwards.edges), np.int32).reshape(-1, 2)
    ontology = Ontology(np.array(terms), np.array([aspects[term] for term in terms]), edges)
    numbers = dict.fromkeys(graph, OBSOLETE) | alternatives | own
    return Obo(ontology, numbers)
