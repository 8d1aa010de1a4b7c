"""Bring the models that format 2 stored to today's layout. It named built-in components by their import paths."""

from typing import Any

KINDS = {
    "linkstack.papers.features.": "block",
    "linkstack.papers.embeddings.": "embedding model",
    "linkstack.papers.recommend.": "retriever",
    "linkstack.stackers.": "stacker",
}
# These classes go by a name that the user gives. Any other was stored under its own.
NAMED_BY_THE_USER = {
    "EmbeddingProfile": "embedding_profile",
    "ListedScore": "listed_score",
    "ImportedVectors": "imported_vectors",
    "ImportedScores": "imported_scores",
}


def with_stable_names(record: Any) -> Any:
    """A saved model, or any part of one. What a stacker has learned is its own, and is left alone."""
    if isinstance(record, list):
        return list(map(with_stable_names, record))
    if not isinstance(record, dict):
        return record
    if record.keys() != {"path", "folder", "name", "settings"}:
        return {
            key: part if key == "model" and "stacker" in record else with_stable_names(part)
            for key, part in record.items()
        }
    for package, kind in KINDS.items():
        if record["path"].startswith(package):
            built_in = NAMED_BY_THE_USER.get(record["path"].rpartition(".")[2], record["name"])
            return {"kind": kind, "built_in": built_in, "name": record["name"], "settings": record["settings"]}
    return record
