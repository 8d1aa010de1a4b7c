"""Which components a run uses, given its config and the inputs that it has."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from linkstack.core.errors import InputError
from linkstack.core.workflow.components import Component
from linkstack.papers.embeddings.interface import Embedding
from linkstack.papers.features.describe import BlockJob, embeddings_of
from linkstack.papers.features.interface import Block
from linkstack.papers.graph.ranks import Among
from linkstack.papers.planning.catalogue import Catalogue
from linkstack.papers.recommend.recommender import Recipe
from linkstack.papers.recommend.retrieval import Retriever
from linkstack.stackers.interface import Stacker


class Step(NamedTuple):
    """One row of the ablation."""

    label: str
    blocks: list[str]
    only: str = ""  # how the names of its columns start, if it does not take them all


class Lineup:
    """The blocks, embedding runs, stackers and retrievers of a run. The user's own join those that the preset lists."""

    def __init__(self, catalogue: Catalogue, missing_inputs: Collection[str]) -> None:
        self._catalogue, self._missing, settings = catalogue, set(missing_inputs), catalogue.settings
        self.models = {model.name: model for model in catalogue.all(Embedding)}
        self.runs = _runs_of(self.models.values())
        self.stackers = {stacker.name: stacker for stacker in catalogue.all(Stacker)}

        self.stacker = catalogue.get(Stacker, settings.stacker, "config key stacker")
        self.members = [self._single(name, f"{self.stacker.name}.members") for name in self.stacker.members]
        own = [component for component in catalogue.own if isinstance(component, Block)]
        listed = self._listed(settings.blocks, own, "blocks")
        self.blocks_left_out = [block.name for block in listed if not self._computable(block)]
        self.blocks = self._jobs(listed, self.members, settings.ranks)

        self.reranker = self._single(settings.recommend.stacker, "recommend.stacker")
        listed = self._listed(settings.recommend.blocks, filter(self._closed_form, own), "recommend.blocks")
        if trained := [block.name for block in listed if not self._closed_form(block)]:
            raise InputError(
                f"config key recommend.blocks: {trained[0]} needs a trained embedding, which a new reader would lack"
            )
        names = [*settings.recommend.retrievers, *(one.name for one in catalogue.own if isinstance(one, Retriever))]
        self.recipe = Recipe(
            [catalogue.get(Retriever, name, "config key recommend.retrievers") for name in dict.fromkeys(names)],
            settings.recommend.candidates,
            dict(sorted(self._jobs(listed, [self.reranker], "reference").items())),
        )

    @property
    def is_blend(self) -> bool:
        """Whether the run's stacker joins others."""
        return self.members != [self.stacker]

    def blocks_for(self, stacker: Stacker) -> list[str]:
        """The blocks that a stacker reads. Sorted: the order sways it, and Snakemake would not notice a change."""
        return sorted(name for name, job in self.blocks.items() if stacker.reads_sets or not job.block.sets)

    def runs_behind(self, jobs: Iterable[BlockJob]) -> dict[str, Embedding]:
        """The runs whose own arrays these block jobs get."""
        wanted = set(embeddings_of(jobs))
        return {name: run for name, run in self.runs.items() if wanted & set(run.given_by(name))}

    @property
    def in_use(self) -> list[Component]:
        """Every component behind the run's scores and reading lists."""
        blocks = [job.block for job in [*self.blocks.values(), *self.recipe.blocks.values()]]
        models = [self.models[name] for block in blocks for name in block.reads]
        return list(
            dict.fromkeys([*blocks, *models, *self.recipe.retrievers, *self.members, self.stacker, self.reranker])
        )

    @property
    def warnings(self) -> list[str]:
        """What the embedding models want said beside the run's figures."""
        return [line for model in self.in_use if isinstance(model, Embedding) for line in model.warnings()]

    @property
    def ablated(self) -> Stacker:
        """The member that the ablation refits: the last, or the last that reads every block."""
        return max(reversed(self.members), key=lambda member: len(self.blocks_for(member)))

    @property
    def ablation(self) -> list[Step]:
        """The degrees alone, if a block has them, and then one more family of blocks at each step."""
        family = {name: job.block.family or job.block.name for name, job in self.blocks.items()}
        families = list(dict.fromkeys(family.values()))
        steps = [
            Step(
                f"+ {last}" if count else last, sorted(name for name in family if family[name] in families[: count + 1])
            )
            for count, last in enumerate(families)
        ]
        baselines = [(name, job.block.baseline) for name, job in self.blocks.items() if job.block.baseline]
        return [Step("degrees alone", [name], f"{name}.{start}") for name, start in baselines[:1]] + steps

    @property
    def ablation_labels(self) -> list[str]:
        """Those of the steps, and of the blend if there is one."""
        others = " and ".join(member.title or member.name for member in self.members if member is not self.ablated)
        return [step.label for step in self.ablation] + [f"+ {self.stacker.name} with {others}"] * self.is_blend

    def _single(self, name: str, key: str) -> Stacker:
        stacker = self._catalogue.get(Stacker, name, f"config key {key}")
        if stacker.members != [name]:
            raise InputError(
                f"config key {key}: {name} joins other stackers, and one that reads columns is needed here"
            )
        return stacker

    def _listed(self, names: Sequence[str], own: Iterable[Block], key: str) -> list[Block]:
        return list(dict.fromkeys([*(self._catalogue.get(Block, name, f"config key {key}") for name in names), *own]))

    def _read_by(self, block: Block) -> list[Embedding]:
        return [self._catalogue.get(Embedding, name, f"the block {block.name}") for name in block.reads]

    def _computable(self, block: Block) -> bool:
        return not any(self._missing & set(component.needs) for component in [block, *self._read_by(block)])

    def _closed_form(self, block: Block) -> bool:
        return not any(model.trained or model.ensemble for model in self._read_by(block))

    def _jobs(self, blocks: Iterable[Block], stackers: Sequence[Stacker], among: Among) -> dict[str, BlockJob]:
        reads_sets = any(stacker.reads_sets for stacker in stackers)
        usable = [block for block in blocks if self._computable(block) and (reads_sets or not block.sets)]
        models = {model.name: model for block in usable for model in self._read_by(block)}
        jobs = [
            (name, BlockJob(block, embeddings, among if block.ranks else None))
            for block in usable
            for name, embeddings in block.jobs(models).items()
        ]
        _require_distinct([name for name, _ in jobs], "blocks")
        return dict(jobs)


def _runs_of(models: Collection[Embedding]) -> dict[str, Embedding]:
    runs = [(name, run) for model in models for name, run in model.runs().items()]
    ensembles = [model.main for model in models if model.ensemble]
    _require_distinct([*ensembles, *(array for name, run in runs for array in run.given_by(name))], "embeddings")
    return dict(runs)


def _require_distinct(names: list[str], what: str) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"config: two {what} would be cached as {twice[0]}. Give one of them another name.")
