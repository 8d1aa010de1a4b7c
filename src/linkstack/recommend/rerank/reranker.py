"""The saved reranker: how candidates are found and described, and the stacker that orders them."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from linkstack.common.settings import TextSettings
from linkstack.common.store.files import FilePath, load_versioned, save_record
from linkstack.common.components.component import build
from linkstack.embeddings.interface import Embedding
from linkstack.recommend.rerank.two_stage import Recipe
from linkstack.migrations import format1_models, format2_models
from linkstack.scoring.origin import Origin
from linkstack.scoring.scorer import folders_of
from linkstack.stackers.interface import Fitted


class Reranker(NamedTuple):
    """All that it takes to make a reading list."""

    origin: Origin
    recipe: Recipe
    runs: dict[str, Embedding]  # those behind the recipe's embeddings that are fitted again on a changed graph
    seed: int
    stacker: Fitted
    encoder: TextSettings | None = None  # the sentence model behind the papers' vectors, which a draft needs too

    def save(self, path: FilePath) -> None:
        """Write a reranker.json."""
        parts: dict[str, Any] = {"recipe": self.recipe.to_record(), "stacker": self.stacker.to_record()}
        parts["encoder"] = self.encoder and self.encoder.plain()
        runs = {name: model.reference() for name, model in self.runs.items()}
        save_record(path, self._asdict() | parts | {"origin": self.origin._asdict(), "runs": runs})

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
            Origin(**record["origin"]),
            Recipe.from_record(record["recipe"], folder),
            {name: build(reference, folder) for name, reference in record["runs"].items()},
            record["seed"],
            Fitted.from_record(record["stacker"], folder),
            record.get("encoder") and TextSettings(**record["encoder"]),
        )
