"""Reading lists from the whole catalogue: retrieve candidates, rerank them, and say why."""
