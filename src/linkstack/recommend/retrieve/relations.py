"""A retriever for data with further relations, such as views or brands."""

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.graph import Graph
from linkstack.graph.further_relations import joint_graph
from linkstack.graph.paths import hop
from linkstack.recommend.retrieve.candidates import Retriever

FRONTIER = 500


class ByRelations(Retriever):
    """Where walks of up to three steps end, over the links and all the further relations."""

    name, needs = "relations", ("relations",)

    def scores(self, graph: Graph, authors: np.ndarray, count: int) -> Sparse:
        joint = joint_graph(graph)
        first = joint.step[authors]
        second = hop(first, joint.onward, FRONTIER)
        reached = first + second + hop(second, joint.onward, FRONTIER + 2 * count)
        return reached[:, joint.first_paper : joint.first_paper + graph.n_papers]
