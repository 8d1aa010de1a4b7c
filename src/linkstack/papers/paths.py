"""A released import path. New code imports these names from `linkstack.components`."""

from linkstack.papers.graph.paths import Batch, Terms, by_author, hop

__all__ = ["Batch", "Terms", "by_author", "hop"]
