"""What a config and a data folder add up to: the run's name, its inputs and its blocks."""

import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from linkstack.core.errors import InputError
from linkstack.papers.blocks import BLOCKS
from linkstack.papers.settings import DEFAULT_DATA, Files, GridSettings, Settings, load_settings

OPTIONAL_INPUTS = ("coauthors", "citations", "vectors")
PUBLISHED_SEED = 202


class BlockJob(NamedTuple):
    family: str
    module: str
    embeddings: list[str]
    ranks: bool


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.settings = settings = load_settings(config)
        self.folder = Path(settings.data).expanduser()
        self.inputs = _find_inputs(self.folder, settings)
        self.is_demo = not self.inputs and self.folder == Path(DEFAULT_DATA) and settings.files == Files()
        self.name = settings.name or ("demo" if self.is_demo else self.folder.absolute().name)
        if not re.fullmatch(r"[^/\\{}]+", self.name) or self.name in (".", ".."):
            raise InputError(f"config key name: '{self.name}' cannot name a folder of results. Set another.")

        self.cache = f"cached_scores/{self.name}/seed{settings.seed}"
        self.work = f"{self.cache}/{settings.preset}"
        seed_suffix = "" if settings.seed == PUBLISHED_SEED else f"_seed{settings.seed}"
        self.results = f"submissions/{self.name}/{settings.preset}{seed_suffix}"

        if self.is_demo:
            self.folder = Path(f"cached_scores/{self.name}/generated")
            self.inputs = _expected_inputs(self.folder, settings, "feature.npy")
        self.require("train")
        self.missing_inputs = [role for role in OPTIONAL_INPUTS if role not in self.inputs]
        self.blocks_left_out = [name for name in settings.blocks if BLOCKS[name].needs in self.missing_inputs]
        self.blocks = self._block_jobs()
        if not self.blocks:
            raise InputError("config key blocks: none of them can be computed from these inputs")

    def require(self, role: str) -> Path:
        if role not in self.inputs:
            raise InputError(f"{self.folder / getattr(self.settings.files, role).name} is missing")
        return self.inputs[role]

    @property
    def submissions(self) -> list[str]:
        return list(dict.fromkeys(f"{self.results}_r{ratio:.6f}.csv" for ratio in self.settings.ratios))

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(block.family for block in self.blocks.values()))

    def runs(self, model: str) -> list[str]:
        grid: GridSettings = getattr(self.settings, model)
        return [f"{model}_seed{seed}_dim{dim}" for seed, dim in product(sorted(grid.seeds), sorted(grid.dims))]

    def embeddings_for(self, wanted: str | None) -> list[str]:
        return {
            None: [],
            "ensemble": ["lightgcn_ensemble"],
            "checkpoints": [name for run in self.runs("lightgcn") for name in (run, f"{run}_other")],
            "mf": ["mf_ensemble"],
            "walks": [f"walk_{name}" for name in self.settings.walks],
        }[wanted]

    def _block_jobs(self) -> dict[str, BlockJob]:
        jobs: dict[str, BlockJob] = {}
        for name, block in BLOCKS.items():
            if name not in self.settings.blocks or name in self.blocks_left_out:
                continue
            job = BlockJob(block.family, f"linkstack.papers.features.{block.module or name}", [], block.ranks)
            if block.embeddings == "each walk":
                jobs |= {f"{name}_{walk}": job._replace(embeddings=[f"walk_{walk}"]) for walk in self.settings.walks}
            elif (embeddings := self.embeddings_for(block.embeddings)) or not block.embeddings:
                jobs[name] = job._replace(embeddings=embeddings)
        return jobs


def _expected_inputs(folder: Path, settings: Settings, default_vectors: str) -> dict[str, Path]:
    names = {role: file.name or default_vectors for role, file in settings.files}
    return {role: folder / name for role, name in names.items()}


def _find_inputs(folder: Path, settings: Settings) -> dict[str, Path]:
    vector_files = [name for name in ("feature.pkl", "feature.npy") if (folder / name).exists()]
    if len(vector_files) > 1 and not settings.files.vectors.name:
        raise InputError(f"{folder} holds both feature.pkl and feature.npy. Choose with config key files.vectors.name")
    inputs = _expected_inputs(folder, settings, vector_files[0] if vector_files else "feature.pkl")
    for role, path in list(inputs.items()):
        if not path.exists():
            if getattr(settings.files, role).name != getattr(Files(), role).name:
                raise InputError(f"config key files.{role}.name: {path} is missing")
            del inputs[role]
    if "vectors" in inputs and settings.ids == "text":
        inputs["vector_ids"] = folder / settings.files.vectors.ids
        if not inputs["vector_ids"].exists():
            raise InputError(f"{inputs['vector_ids']} is missing: with `ids: text`, it lists each vector's paper")
    return inputs
