"""What a config and a data folder add up to: the run's name, its inputs and its blocks."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from linkstack.core.errors import InputError
from linkstack.core.plans import plain_or_zipped, require_readable, run_name
from linkstack.core.settings import DEFAULT_DATA
from linkstack.papers.blocks import BLOCKS, BlockJob
from linkstack.papers.settings import Files, GridSettings, Settings, load_settings

OPTIONAL_INPUTS = ("coauthors", "citations", "vectors")
VECTOR_FILES = ("feature.pkl", "feature.npy")
PUBLISHED_SEED = 202


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.settings = settings = load_settings(config)
        self.folder = Path(settings.data).expanduser()
        self.inputs = _find_inputs(self.folder, settings)
        self.is_demo = not self.inputs and self.folder == Path(DEFAULT_DATA) and settings.files == Files()
        self.name = run_name(settings, self.is_demo)

        self.cache = f"cached_scores/{self.name}/seed{settings.seed}"
        self.work = f"{self.cache}/{settings.preset}"
        seed_suffix = "" if settings.seed == PUBLISHED_SEED else f"_seed{settings.seed}"
        self.results = f"submissions/{self.name}/{settings.preset}{seed_suffix}"

        if self.is_demo:
            self.folder = Path(f"cached_scores/{self.name}/generated")
            self.inputs = _expected_inputs(self.folder, settings, "feature.npy")
            del self.inputs["wrote"], self.inputs["papers"]
        self.embeds_text = "papers" in self.inputs and "vectors" not in self.inputs
        self.encodes_text = self.embeds_text and settings.text.model != "tfidf"
        given = [*self.inputs, *(["vectors"] if self.embeds_text else [])]
        self.missing_inputs = [role for role in OPTIONAL_INPUTS if role not in given]
        self.blocks_left_out = [name for name in settings.blocks if BLOCKS[name].needs in self.missing_inputs]
        self.members = ["lightgbm", "neural"] if settings.stacker == "blend" else [settings.stacker]
        self.blocks = self._block_jobs()

    def check(self) -> None:
        """Only for a run of the main job: the folder may be meant for another workflow."""
        if not self.is_demo:
            _check_inputs(self.folder, self.settings, self.inputs)
        self.require("train")
        if not self.blocks_for("lightgbm"):
            raise InputError("config key blocks: none of them can be computed from these inputs")

    def require(self, role: str) -> Path:
        if role not in self.inputs:
            raise InputError(f"{self.folder / getattr(self.settings.files, role).name} is missing")
        return self.inputs[role]

    @property
    def submissions(self) -> list[str]:
        cutoffs = (ratio if ratio == "auto" else f"r{ratio:.6f}" for ratio in self.settings.ratios)
        return [f"{self.results}_{cutoff}.csv" for cutoff in dict.fromkeys(cutoffs)]

    @property
    def masks(self) -> list[str]:
        return [f"mask{number}" for number in range(self.settings.split.masks)]

    @property
    def test_view(self) -> str:
        """The graph that describes the test pairs: all training rows, or as published those of the first mask."""
        return "all" if self.settings.split.test_graph == "all" else self.masks[0]

    @property
    def views(self) -> list[str]:
        return list(dict.fromkeys([*self.masks, self.test_view]))

    def blocks_for(self, stacker: str) -> list[str]:
        """Sorted: the order sways a stacker, and Snakemake would not notice it change."""
        return sorted(name for name, job in self.blocks.items() if stacker == "neural" or not job.block.slots)

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(job.block.family for job in self.blocks.values()))

    @property
    def first_ablation_step(self) -> int:
        """Step 0 has the degrees alone, which the meta-path block holds. Each later step adds a family."""
        return 0 if "metapath" in self.blocks else 1

    def blocks_up_to(self, step: int) -> list[str]:
        families = self.families[:step]
        return sorted(name for name, job in self.blocks.items() if job.block.family in families) or ["metapath"]

    @property
    def ablation_steps(self) -> list[str]:
        later = self.families[1:] + (["blend with LightGBM"] if self.settings.stacker == "blend" else [])
        return ["degrees alone", *self.families[:1], *(f"+ {name}" for name in later)][self.first_ablation_step :]

    def runs(self, model: str) -> list[str]:
        grid: GridSettings = getattr(self.settings, model)
        return [f"{model}_seed{seed}_dim{dim}" for seed, dim in product(sorted(grid.seeds), sorted(grid.dims))]

    def embeddings_for(self, wanted: str | None) -> list[str]:
        walks = [f"walk_{name}" for name in self.settings.walks]
        trained = {"lightgcn": ["lightgcn_ensemble"], "walk": walks[:1]}
        return {
            None: [],
            "spectral": ["spectral"],
            "lightgcn": ["lightgcn_ensemble"],
            "checkpoints": [name for run in self.runs("lightgcn") for name in (run, f"{run}_other")],
            "mf": ["mf_ensemble"],
            "walks": walks,
            "one of each": ["spectral", *(name for block in self.settings.blocks for name in trained.get(block, []))],
        }[wanted]

    def _usable(self, names: list[str], stackers: Sequence[str]) -> list[str]:
        computable = (name for name in names if BLOCKS[name].needs not in self.missing_inputs)
        return [name for name in computable if "neural" in stackers or not BLOCKS[name].slots]

    def _block_jobs(self) -> dict[str, BlockJob]:
        jobs: dict[str, BlockJob] = {}
        for name in self._usable(self.settings.blocks, self.members):
            block = BLOCKS[name]
            among = self.settings.ranks if block.ranks else None
            if block.embeddings == "each walk":
                jobs |= {walk: BlockJob(name, [walk], among) for walk in self.embeddings_for("walks")}
            elif (embeddings := self.embeddings_for(block.embeddings)) or not block.embeddings:
                jobs[name] = BlockJob(name, embeddings, among)
        return jobs

    @property
    def reranker_blocks(self) -> dict[str, BlockJob]:
        return {
            name: BlockJob(
                name, ["spectral"] if BLOCKS[name].embeddings else [], "reference" if BLOCKS[name].ranks else None
            )
            for name in sorted(self._usable(self.settings.recommend.blocks, [self.settings.recommend.stacker]))
        }


def _expected_inputs(folder: Path, settings: Settings, default_vectors: str) -> dict[str, Path]:
    names = {role: file.name or default_vectors for role, file in settings.files}
    return {role: folder / name for role, name in names.items()}


def _find_inputs(folder: Path, settings: Settings) -> dict[str, Path]:
    vectors = next((name for name in VECTOR_FILES if (folder / name).exists()), VECTOR_FILES[0])
    expected = _expected_inputs(folder, settings, vectors)
    paths = {role: path if role == "vectors" else plain_or_zipped(path) for role, path in expected.items()}
    if paths["vectors"].exists():
        paths["vector_ids"] = folder / settings.files.vectors.ids
    return {role: path for role, path in paths.items() if path.exists()}


def _check_inputs(folder: Path, settings: Settings, inputs: dict[str, Path]) -> None:
    if all((folder / name).exists() for name in VECTOR_FILES) and not settings.files.vectors.name:
        raise InputError(f"{folder} holds both feature.pkl and feature.npy. Choose with config key files.vectors.name")
    for role, file in settings.files:
        if role not in inputs and file.name != getattr(Files(), role).name:
            raise InputError(f"config key files.{role}.name: {folder / file.name} is missing")
    needs_listing = settings.ids == "text" or settings.files.vectors.ids != Files().vectors.ids
    if "vectors" in inputs and needs_listing and "vector_ids" not in inputs:
        raise InputError(f"{folder / settings.files.vectors.ids} is missing: it lists each vector's paper")
    require_readable(inputs.values())
