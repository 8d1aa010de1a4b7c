"""Relevance feedback: how a reader's examples and marks steer a list or a screening."""
