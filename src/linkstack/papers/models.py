"""What a run keeps for later use: its fitted stackers, with the blocks that feed them."""

from typing import NamedTuple, Self

from linkstack.core.files import FilePath, load_record, save_record
from linkstack.papers.blocks import BlockJob, block_jobs, block_records
from linkstack.stackers.interface import Fitted
from linkstack.stackers.stage import FinalStage


class Scorer(NamedTuple):
    dataset: str  # its fingerprint
    links: str  # the graph's rows, from the cache's folder
    view: str
    known_first: bool
    blocks: dict[str, BlockJob]
    stage: FinalStage

    def save(self, path: FilePath) -> None:
        save_record(path, self._asdict() | {"blocks": block_records(self.blocks), "stage": self.stage.to_record()})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        record = load_record(path)
        record.update(blocks=block_jobs(record["blocks"]), stage=FinalStage.from_record(record["stage"]))
        return cls(**record)


class Reranker(NamedTuple):
    dataset: str
    candidates: int
    blocks: dict[str, BlockJob]
    stacker: Fitted

    def save(self, path: FilePath) -> None:
        save_record(path, self._asdict() | {"blocks": block_records(self.blocks), "stacker": self.stacker.to_record()})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        record = load_record(path)
        record.update(blocks=block_jobs(record["blocks"]), stacker=Fitted.from_record(record["stacker"]))
        return cls(**record)
