"""A released import path. The workflow itself is `linkstack.companions.online`."""
