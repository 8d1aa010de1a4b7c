"""The local page of `linkstack serve`."""
