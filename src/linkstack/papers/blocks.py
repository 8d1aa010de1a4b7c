"""The table of feature blocks. A preset's `blocks` lists the ones that it uses."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Block(NamedTuple):
    """How to call `columns` in the module of the same name under `features/`."""

    family: str  # its row in the ablation
    needs: str | None = None  # an optional input, without which the block is left out
    embeddings: str | None = None  # passed as `embeddings`; see `Plan.embeddings_for`
    ranks: bool = False  # whether it takes `among`: what to rank a pair against
    slots: bool = False  # whether its columns describe sets, which only the neural stacker reads
    module: str | None = None


class BlockJob(NamedTuple):
    """A block as one run computes it."""

    kind: str  # its key in BLOCKS
    embeddings: list[str]
    among: str | None

    @property
    def block(self) -> Block:
        return BLOCKS[self.kind]

    @property
    def module(self) -> str:
        return f"linkstack.papers.features.{self.block.module or self.kind}"


BLOCKS = {
    "lightgcn": Block("LightGCN", embeddings="lightgcn", ranks=True, module="embedding_score"),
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
    "peers": Block("peers"),
    "diffusion": Block("diffusion"),
    "spectral": Block("spectral", embeddings="spectral"),
    "communities": Block("communities", embeddings="spectral"),
    "context": Block("context"),
    "authorship": Block("authorship", needs="citations"),
    "content": Block("content", needs="vectors"),
    "witnesses": Block("witnesses", embeddings="one of each", slots=True),
}


def block_jobs(records: Mapping[str, Mapping[str, Any]]) -> dict[str, BlockJob]:
    return {name: BlockJob(**record) for name, record in records.items()}


def block_records(jobs: Mapping[str, BlockJob]) -> dict[str, dict[str, Any]]:
    return {name: job._asdict() for name, job in jobs.items()}
