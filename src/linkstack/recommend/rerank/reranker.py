"""The saved reranker: how candidates are found and described, and the stacker that orders them."""

from pathlib import Path
from typing import NamedTuple, Self

from linkstack.common.components.component import build
from linkstack.common.settings import TextSettings
from linkstack.common.store.files import FilePath, load_versioned, save_record
from linkstack.embeddings.interface import Embedding
from linkstack.migrations import format1_models, format2_models
from linkstack.recommend.rerank.two_stage import TwoStageConfig
from linkstack.scoring.origin import Origin
from linkstack.scoring.scorer import folders_of
from linkstack.stackers.interface import Fitted


class Reranker(NamedTuple):
    """All that it takes to make a reading list."""

    origin: Origin
    config: TwoStageConfig
    runs: dict[str, Embedding]  # those behind the config's embeddings that are fitted again on a changed graph
    seed: int
    stacker: Fitted
    encoder: TextSettings | None = None  # the sentence model behind the papers' vectors, which a draft needs too

    def save(self, path: FilePath) -> None:
        """Write a reranker.json."""
        record = {
            "origin": self.origin.to_record(),
            "recipe": self.config.to_record(),
            "runs": {name: model.reference() for name, model in self.runs.items()},
            "seed": self.seed,
            "stacker": self.stacker.to_record(),
            "encoder": self.encoder and self.encoder.plain(),
        }
        save_record(path, record)

    @classmethod
    def load(cls, path: FilePath, in_a_run: bool = True) -> Self:
        """Read a reranker.json of any format. Only one `in_a_run`'s cache says where to import a user's components."""
        version, record = load_versioned(path)
        folder, cache = folders_of(Path(path)) if in_a_run else (None, Path(path).parents[1])
        if version == 1:
            record = format1_models.reranker(record, cache)
        elif version == 2:
            record = format2_models.with_stable_names(record)
        return cls(
            Origin.from_record(record["origin"]),
            TwoStageConfig.from_record(record["recipe"], folder),
            {name: build(reference, folder) for name, reference in record["runs"].items()},
            record["seed"],
            Fitted.from_record(record["stacker"], folder),
            record.get("encoder") and TextSettings(**record["encoder"]),
        )
