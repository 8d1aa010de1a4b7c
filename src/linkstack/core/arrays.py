"""A released import path. New code imports this name from `linkstack.components`."""

from linkstack.core.store.arrays import Columns

__all__ = ["Columns"]
