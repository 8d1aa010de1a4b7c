"""What a saved model was made from, so that it is never used with anything else."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.components.component import Component
from linkstack.common.components.sources import own_source_hash
from linkstack.common.errors import InputError
from linkstack.common.store.files import FilePath, load_record, load_versioned
from linkstack.graph import Graph
from linkstack.split.cache import DATASET, CachedSplit

RETRAIN = "Run the target `model` again."
STORED_KEYS = "snapshot", "view", "embeddings", "code"


class Origin(NamedTuple):
    """The training graph and embeddings that a model describes new pairs from, and the user's code that it runs."""

    split: dict[str, Any]  # as in its snapshot.json
    split_name: str  # the folder of its embeddings
    embeddings: dict[str, str | None]  # their fingerprints by name, which format 1 did not keep
    code: dict[str, str]  # a hash for each module of the user's own

    @classmethod
    def of(cls, split: CachedSplit, name: str, embeddings: Iterable[FilePath], components: Iterable[Component]) -> Self:
        """Note how these are now."""
        fingerprints = {Path(path).stem: split.stored(path).fingerprint for path in embeddings}
        modules = sorted({type(component).__module__ for component in components})
        code = {module: digest for module in modules if (digest := own_source_hash(module))}
        return cls(split.record, name, dict(fingerprints), code)

    def to_record(self) -> dict[str, Any]:
        """As a model's file holds it."""
        return dict(zip(STORED_KEYS, self, strict=True))

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The reverse."""
        return cls(*(record[key] for key in STORED_KEYS))

    def fits(self, work: Path) -> bool:
        """Whether the cache around the model's folder still holds the dataset that it was made from."""
        return self.split["fingerprint"].startswith(load_record(work.parent / DATASET)["fingerprint"])

    def check(self, work: Path) -> None:
        """Refuse a dataset that has changed, and warn of a module of the user's that has."""
        if not self.fits(work):
            raise InputError(f"the data has changed since {work} was trained. {RETRAIN}")
        for module, digest in self.code.items():
            if own_source_hash(module) != digest:
                warnings.warn(f"the module {module} has changed since {work} was trained. {RETRAIN}", stacklevel=2)

    def reopen(self, work: Path, graphs: dict[str, Graph]) -> tuple[Graph, dict[str, np.ndarray]]:
        """The graph and the embeddings, from the folder that holds the model. It refuses any that has changed since.

        `graphs` keeps those that are open, by fingerprint, so that models of one training graph share what they derive.
        """
        self.check(work)
        split = CachedSplit(work.parent, self.split)
        if split.fingerprint not in graphs:
            graphs[split.fingerprint] = split.load()
        paths = [work / "embeddings" / self.split_name / f"{name}.npy" for name in self.embeddings]
        for path, expected in zip(paths, self.embeddings.values(), strict=True):
            version, sidecar = load_versioned(path.with_suffix(".json"))
            if expected and sidecar["fingerprint"] != expected:
                raise InputError(f"{path} has changed since {work} was trained. {RETRAIN}")
            if not expected and version > 1:
                warnings.warn(f"{path} is newer than the model in {work}, and may not match. {RETRAIN}", stacklevel=2)
        return graphs[split.fingerprint], split.embeddings(paths)
