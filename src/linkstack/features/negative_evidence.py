"""Signs against a link: many chances for a path to exist, and few paths or none."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.features.metapath import MetaPaths
from linkstack.graph import Graph


class NegativeEvidence(Block):
    """Signs against a link, such as a popular paper with no path to it."""

    name = "negative_evidence"
    family = "meta-paths"
    outputs = (
        "path_kinds_missing",
        "popular_without_{path,coauthor,peer}",
        "active_without_path",
        "cited_without_history",
        "popularity_per_path",
        "peer_shortfall",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        paths = MetaPaths().columns(graph, pairs)
        aap, app, apap = paths["aap"], paths["app_out"] + paths["app_in"], paths["apap"]
        popularity, activity = np.log1p(paths["degree_paper"]), np.log1p(paths["degree_author"])
        citations = np.log1p(paths["degree_references"] + paths["degree_citations"])
        no_path = aap + app + apap == 0
        expected_apap = paths["degree_paper"] * paths["degree_author"] / graph.n_authors
        return {
            "path_kinds_missing": np.sum([aap == 0, app == 0, apap == 0], axis=0),
            "popular_without_path": popularity * no_path,
            "active_without_path": activity * no_path,
            "popular_without_coauthor": popularity * np.log1p(paths["degree_coauthors"]) * (aap == 0),
            "cited_without_history": citations * activity * (app == 0),
            "popular_without_peer": popularity * activity * (apap == 0),
            "popularity_per_path": popularity / (1 + aap + app + np.log1p(apap)),
            "peer_shortfall": np.log1p(expected_apap) - np.log1p(apap),
        }
