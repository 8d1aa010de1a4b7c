"""A saved online model, from Python. This module is public; see docs/online.md."""

from linkstack.companions.online.api import InputError, OnlineModel, load

__all__ = ["InputError", "OnlineModel", "load"]
