"""Open cached arrays as the objects that stage 1 works with, refusing any that do not belong together."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from linkstack.core.arrays import Stored
from linkstack.core.datasets import CachedDataset
from linkstack.core.files import FilePath, load_record
from linkstack.papers.graph import Graph


class CachedGraph(CachedDataset):
    """A dataset's fixed relations, with one set of training rows as its links."""

    def __init__(self, dataset: FilePath, links: FilePath) -> None:
        super().__init__(dataset)
        self.links = self.stored(links)
        self.fingerprint = self.summary["fingerprint"] + self.links.fingerprint

    def titles(self) -> list[str]:
        return load_record(self.folder / "titles.json")["titles"]

    def labelled_pairs(self, pairs: FilePath, labels: FilePath) -> tuple[np.ndarray, np.ndarray]:
        listed = self.stored(pairs, graph=self.fingerprint)
        return listed.values, self.stored(labels, pairs=listed.fingerprint).values

    def load(self) -> Graph:
        return Graph(
            n_authors=self.summary["authors"] + 1,
            n_papers=self.summary["papers"] + 1,
            link_rows=self.links.values,
            coauthor_rows=self.part("coauthors"),
            citation_rows=self.part("citations"),
            load_vectors=lambda: self.part("vectors"),
            wrote_rows=self.part("wrote"),
        )

    def embeddings(self, paths: Iterable[FilePath]) -> dict[str, np.ndarray]:
        return {Path(path).stem: Stored(path, graph=self.fingerprint).values for path in paths}


def cached_graphs(dataset: FilePath, links: Iterable[FilePath]) -> list[CachedGraph]:
    return [CachedGraph(dataset, path) for path in links]


def per_view(paths: Sequence[FilePath], views: int) -> list[Sequence[FilePath]]:
    """Snakemake flattens a rule's inputs. Take them apart again, into one equal share for each view of the graph."""
    size = len(paths) // views
    return [paths[view * size : (view + 1) * size] for view in range(views)]
