"""The table of feature blocks, in the order in which the ablation adds their families."""

from typing import NamedTuple


class Block(NamedTuple):
    """How to call `columns` in the module of the same name under `features/`."""

    family: str
    needs: str | None = None  # an optional input, without which the block is left out
    embeddings: str | None = None  # passed as `embeddings`; see `Plan.embeddings_for`
    ranks: bool = False  # whether it ranks a pair among the others, and so must see them all at once
    module: str | None = None


BLOCKS = {
    "lightgcn": Block("LightGCN", embeddings="ensemble", ranks=True, module="embedding_score"),
    "metapath": Block("meta-paths"),
    "negative_evidence": Block("meta-paths"),
    "top_similarity": Block("meta-paths", needs="vectors"),
    "variants": Block("variants, content and MF", embeddings="checkpoints", ranks=True),
    "content_mean": Block("variants, content and MF", needs="vectors", ranks=True),
    "mf": Block("variants, content and MF", embeddings="mf", ranks=True, module="embedding_score"),
    "content_profile": Block("variants, content and MF", needs="vectors"),
    "walk": Block("random walks", embeddings="each walk", ranks=True),
    "walk_agreement": Block("random walks", embeddings="walks"),
    "high_order": Block("high order", needs="citations"),
    "high_order_directed": Block("high order", needs="citations"),
}
