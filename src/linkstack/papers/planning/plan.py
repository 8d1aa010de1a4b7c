"""The main job's plan: its input files, its snapshots, its components and where its outputs go."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from linkstack.core.errors import InputError
from linkstack.core.workflow.plans import Plan
from linkstack.papers.data.files import Files
from linkstack.papers.planning.catalogue import OPTIONAL_INPUTS, Catalogue
from linkstack.papers.planning.lineup import Lineup
from linkstack.papers.planning.messages import ablation_lines, list_lines, submission_lines
from linkstack.papers.planning.settings import Settings
from linkstack.papers.snapshots.cache import PARTS
from linkstack.papers.snapshots.split import ONLY_LINKS_DIFFER, Mask

VECTOR_FILES = ("feature.pkl", "feature.npy")
PUBLISHED_SEED = 202


class PapersPlan(Plan[Settings]):
    """A user's modules and preset are looked for in the working folder, and then in `config_folders`."""

    target, section = "submission", Settings
    demo_module = "linkstack.papers.demo"
    demo_files: ClassVar = {
        **{role: [getattr(Files(), role).name] for role in ("train", "test", "coauthors", "citations")},
        "vectors": ["feature.npy"],
    }

    def __init__(self, config: Mapping[str, Any], config_folders: Sequence[Path] = ()) -> None:
        self.catalogue = Catalogue(config, config_folders)
        super().__init__(config)
        self.embeds_text = bool(self.inputs["papers"] and not self.inputs["vectors"])
        self.encodes_text = self.embeds_text and self.settings.text.model != "tfidf"
        given = {role for role, paths in self.inputs.items() if paths} | ({"vectors"} if self.embeds_text else set())
        absent = [role for role in OPTIONAL_INPUTS if role not in given]
        self.lineup = Lineup(self.catalogue, absent)
        # Few data sets say who wrote what, so its absence is news only if a component needs it.
        wanted = {need for component in self.catalogue.own for need in component.needs}
        self.missing_inputs = [role for role in absent if role != "wrote" or role in wanted]

    def load_settings(self, config: Mapping[str, Any]) -> Settings:
        return self.catalogue.settings

    def find_inputs(self) -> dict[str, list[Path]]:
        files = self.settings.files
        tables = {role: file.name for role, file in files if role != "vectors"}
        inputs = {role: self.optional(name, getattr(Files(), role).name) for role, name in tables.items()}
        names = [files.vectors.name] if files.vectors.name else VECTOR_FILES
        vectors = [self.folder / name for name in names if files.vectors.name or (self.folder / name).exists()]
        listing = self.folder / files.vectors.ids
        listed = listing.exists() or self.settings.ids == "text" or files.vectors.ids != Files().vectors.ids
        return inputs | {"vectors": vectors, "vector_ids": [listing] if vectors and listed else []}

    def check(self) -> None:
        if len(self.inputs["vectors"]) > 1:
            raise InputError(
                f"{self.folder} holds both feature.pkl and feature.npy. Choose with config key files.vectors.name"
            )
        for role, paths in self.inputs.items():
            if not self.is_demo and paths and not paths[0].exists():
                if role == "vector_ids":
                    raise InputError(f"{paths[0]} is missing: it lists each vector's paper")
                raise InputError(f"config key files.{role}.name: {paths[0]} is missing")
        super().check()
        self.require("train")
        if all(job.block.sets for job in self.lineup.blocks.values()):
            raise InputError("config key blocks: none of them can be computed from these inputs")

    def require(self, role: str) -> None:
        """Raise an `InputError` if the data folder has no file of this role."""
        if not self.inputs[role]:
            raise InputError(f"{self.folder / getattr(self.settings.files, role).name} is missing")

    @property
    def home(self) -> str:
        return f"cached_scores/{self.name}"

    @property
    def cache(self) -> str:
        """The folder of the dataset and the snapshots, which presets share."""
        return f"{self.home}/seed{self.run.seed}"

    @property
    def work(self) -> str:
        return f"{self.cache}/{self.settings.preset}"

    @property
    def results(self) -> str:
        seed = "" if self.run.seed == PUBLISHED_SEED else f"_seed{self.run.seed}"
        return f"submissions/{self.name}/{self.settings.preset}{seed}"

    @property
    def title(self) -> str:
        data = "Generated demo graph" if self.is_demo else self.name
        return f"{data}: preset {self.settings.preset}, seed {self.run.seed}"

    @property
    def submissions(self) -> list[str]:
        """One path for each of `ratios`."""
        cutoffs = (ratio if ratio == "auto" else f"r{ratio:.6f}" for ratio in self.settings.ratios)
        return [f"{self.results}_{cutoff}.csv" for cutoff in dict.fromkeys(cutoffs)]

    @property
    def masks(self) -> list[str]:
        """The views that hold links out: mask0, mask1 and so on."""
        return [f"mask{number}" for number in range(self.settings.split.masks)]

    def mask(self, number: int) -> Mask:
        """What one mask holds out. It does not depend on how many there are, so presets share theirs."""
        return Mask(self.settings.split.unit, self.settings.split.held_out, self.run.seed, number)

    @property
    def test_view(self) -> str:
        """The view that describes the test pairs: `all`, or as published the first mask."""
        return "all" if self.settings.split.test_graph == "all" else self.masks[0]

    @property
    def views(self) -> list[str]:
        """The views from which `submission` describes pairs."""
        return list(dict.fromkeys([*self.masks, self.test_view]))

    def snapshot_name(self, view: str) -> str:
        """What users call the snapshot of a view, in files that they make for it."""
        return view if view == "all" else self.mask(self.masks.index(view)).name

    @property
    def own_parts(self) -> list[str]:
        """The parts that each mask's snapshot stores for itself. It shares the others with the dataset."""
        unit, has_works = self.settings.split.unit, self.inputs["wrote"] and self.inputs["citations"]
        return ["links"] if unit in ONLY_LINKS_DIFFER or (unit == "auto" and not has_works) else list(PARTS)

    def is_among(self, rules: Collection[str]) -> bool:
        return "read_data" in rules

    def notices(self) -> list[str]:
        lines, folder = [], self.run.data
        if self.is_demo:
            lines.append(f"{folder}/ holds no input files, so this run uses a small generated demo graph.")
            if others := sorted(path.name for path in Path(folder).glob("[!.]*") if path.name != "README.md"):
                lines.append(f"warning: not read: {', '.join(others)}. Give their names under `files` in config.yaml.")
        elif self.missing_inputs:
            left_out = ", ".join(self.lineup.blocks_left_out) or "none"
            lines.append(
                f"{self.folder} has no file of {' or '.join(self.missing_inputs)}. Blocks left out: {left_out}."
            )
        if "auto" in self.settings.ratios and self.settings.ranks == "list":
            lines.append(
                "warning: with `ranks: list`, scores shift with the test list, so the ratio `auto` may be far off."
            )
        return lines + [f"warning: {line}" for line in self.lineup.warnings]

    def summary(self, rules: Collection[str]) -> list[str]:
        lines = []
        if "snapshots" in rules:
            lines += ["", self.result_line("Snapshots to train on", "_snapshots")]
        if "ablation" in rules:
            lines += ["", *ablation_lines(self.results), self.result_line("Ablation", "_ablation.csv")]
        if "report" in rules:
            lines += ["", self.result_line("Report", "_report.html")]
        if "recommend" in rules:
            lines += ["", *list_lines(self.results), self.result_line("Reading lists", "_recommendations.csv")]
        if "submission" in rules:
            data = "the generated demo graph" if self.is_demo else self.name
            lines += ["", *submission_lines(self.results, data, "auto" in self.settings.ratios)]
            lines += [f"Submission: {Path(path).absolute()}" for path in self.submissions]
        return lines
