"""Short paths from the author (A) to the paper (P): their counts, normalised forms, and the degrees."""

import numpy as np

from linkstack.common.matrices import degrees, inverse, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.paths import Batch, by_author, hop


class MetaPaths(Block):
    """Counts of A-A-P, A-P-P and A-P-A-P paths, their normalised forms, and the degrees."""

    name = "metapath"
    family = "meta-paths"  # its row in the ablation
    baseline = "degree_"  # the columns of the ablation's first row
    outputs = (  # its columns, where {a,b} stands for each of a and b
        "aap{,_per_coauthor,_per_reader}",
        "app_{out,in,out_per_citation,in_per_reference,per_paper_read}",
        "apap{,_cosine,_resource,_per_reader,_cosine_per_reader}",
        "degree_{author,coauthors,paper,references,citations}",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        history, readers, cites, cited_by = graph.history, graph.readers, graph.cites, graph.cited_by
        per_paper_read, per_reader = inverse(degrees(history)), inverse(degrees(readers))
        resource_readers = scaled(readers, rows=per_reader, columns=per_paper_read)
        cosine_readers = scaled(readers, columns=np.sqrt(per_paper_read))

        def count_paths(batch: Batch) -> Columns:
            own, team = history[batch.authors], graph.coauthors[batch.authors]
            shared = hop(own, readers)
            return {
                "aap": batch.through(team, readers),
                "app_out": batch.through(own, cited_by),
                "app_in": batch.through(own, cites),
                "apap": batch.through(shared, readers),
                "apap_cosine": batch.through(shared, cosine_readers)
                * batch.per_pair(per_paper_read[batch.authors] ** 0.5),
                "apap_resource": batch.through(hop(own, resource_readers), readers),
            }

        paths = by_author(pairs, count_paths)
        authors, papers = pairs.T
        n_read, n_coauthors = degrees(history)[authors], degrees(graph.coauthors)[authors]
        n_readers, n_references, n_citations = (degrees(edges)[papers] for edges in (readers, cites, cited_by))
        return paths | {
            "aap_per_coauthor": paths["aap"] * inverse(n_coauthors),
            "aap_per_reader": paths["aap"] * inverse(n_readers),
            "app_out_per_citation": paths["app_out"] * inverse(n_citations),
            "app_in_per_reference": paths["app_in"] * inverse(n_references),
            "app_per_paper_read": (paths["app_out"] + paths["app_in"]) * inverse(n_read),
            "apap_per_reader": paths["apap"] * inverse(n_readers),
            "apap_cosine_per_reader": paths["apap_cosine"] * inverse(n_readers),
            "degree_author": n_read,
            "degree_coauthors": n_coauthors,
            "degree_paper": n_readers,
            "degree_references": n_references,
            "degree_citations": n_citations,
        }
