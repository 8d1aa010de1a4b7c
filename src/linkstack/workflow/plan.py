"""The main job's plan: its input files, components and splits, and where its outputs go."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from linkstack.common.errors import InputError
from linkstack.common.settings import ONE_KIND, overlay
from linkstack.common.store.files import relative_path
from linkstack.data.conventions import may_join_one_kind
from linkstack.data.files import Files
from linkstack.scoring.cutoff import HALF, submission_path
from linkstack.scoring.measures import for_any_scores
from linkstack.split.design import Design
from linkstack.workflow.base_plan import BasePlan, require_readable
from linkstack.workflow.data_folder import DataFolder, input_files
from linkstack.workflow.experiment import Experiment
from linkstack.workflow.headers import has_attributes, items_have_text, tables_with_dates
from linkstack.workflow.messages import (
    NEW_PAPERS,
    ablation_lines,
    comparison_lines,
    draft_lines,
    given_link_lines,
    hidden_edge_lines,
    list_lines,
    stage1_lines,
    submission_lines,
)
from linkstack.workflow.pipeline import Pipeline
from linkstack.workflow.presets import PRESETS, preset_of
from linkstack.workflow.registry import OPTIONAL_INPUTS, RARE_INPUTS, Registry
from linkstack.workflow.settings import Settings
from linkstack.workflow.splits import Splits
from linkstack.workflow.survey import surveyed_design
from linkstack.workflow.unread import unread_files

PUBLISHED_SEED = 202
MANY_LINKS_BYTES = 6 * 10**6  # with more, a dense matrix of all authors or papers is seldom affordable
SHARD_BYTES, MOST_SHARDS = 10**8, 16  # each shard prepares the whole graph anew, so there are few


class Plan(BasePlan[Settings]):
    """A user's modules and preset are looked for in `config_folders`.

    Given `survey`, the plan fits the holdouts to the test rows. It calls `survey` just before it reads any data.
    """

    target, section = "submission", Settings
    demo_module = "linkstack.data.demo"
    demo_files: ClassVar = {
        **{role: [getattr(Files(), role).name] for role in ("train", "test", "coauthors", "citations")},
        "vectors": ["feature.npy"],
    }

    def __init__(
        self,
        config: Mapping[str, Any],
        config_folders: Sequence[Path] = (Path(),),
        survey: Callable[[], object] | None = None,
    ) -> None:
        data = DataFolder(config, config_folders)
        self.given, self._preset_file = data.given, preset_of(data.given, config_folders).files[0]
        self.registry = Registry(overlay(data.conventional, data.given), config_folders)
        super().__init__(config)
        self._is_by_convention = "ids" in data.conventional  # which only a train.csv sets
        files = self.settings.files
        self.embeds_text = bool(
            (self.inputs["papers"] or items_have_text(self.inputs, files)) and not self.inputs["vectors"]
        )
        self.encodes_text = self.embeds_text and self.settings.text.model != "tfidf"
        roles = {role for role, paths in self.inputs.items() if paths} | ({"vectors"} if self.embeds_text else set())
        dated = tables_with_dates(self.inputs, files)
        roles |= ({"dates"} if dated else set()) | ({"attributes"} if has_attributes(self.inputs) else set())
        roles |= {"one_kind", self.settings.graph_kind} if self.settings.graph in ONE_KIND else set()
        self.like_the_test = Design()
        if survey and not self.is_demo:
            found = surveyed_design(Path(self.home, "holdouts.json"), self.inputs, self.settings, survey)
            if found.in_time and (split := self.settings.split).unit == "auto" and split.test_graph == "all":
                self.settings = self.settings.model_copy(update={"split": split.model_copy(update={"unit": "time"})})
            self.like_the_test = self.settings.split.possible(found)
        roles |= {"cold"} if self.settings.split.design(self.like_the_test).cold != "none" else set()
        links_have_dates = "train" in dated or ("papers" in dated and {"wrote", "citations"} <= roles)
        self.learns_in_time = links_have_dates and self.settings.split.unit in ("auto", "time")
        absent = [role for role in OPTIONAL_INPUTS if role not in roles]
        self.pipeline, self._absent = Pipeline(self.registry, absent, self.learns_in_time), absent
        self.splits = Splits(
            self.settings,
            self.inputs,
            self.pipeline,
            self.like_the_test,
            self.learns_in_time,
            self._links_bytes,
            self.is_demo,
        )
        # Few data sets have these, so their absence is news only if a component of the user's needs them.
        wanted = {need for component in self.registry.own for need in component.needs}
        usual = set(OPTIONAL_INPUTS) - set(RARE_INPUTS) if self.settings.terms.is_scholarly else set()
        self.missing_inputs = [role for role in absent if role in usual | wanted]

    def load_settings(self, config: Mapping[str, Any]) -> Settings:
        return self.registry.settings

    def find_inputs(self) -> dict[str, list[Path]]:
        return input_files(self.folder, self.settings)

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
        if self._is_by_convention and not self.settings.graph and (ends := may_join_one_kind(self.inputs["train"][0])):
            raise InputError(
                f"{self.inputs['train'][0]} has the header {' and '.join(ends)}, so its ends may be one kind of node "
                "or two. Set config key graph to undirected or directed for one kind, as with --config "
                "graph=undirected, or to bipartite for two."
            )
        if self.settings.split.negatives == "reversed" and self.settings.graph != "directed":
            raise InputError("config key split.negatives: `reversed` needs config key graph to be directed")
        if self.settings.split.unit == "time" and not self.learns_in_time:
            raise InputError(
                "config key split.unit: `time` needs a column `date` or `year` in the links, or in the papers together "
                "with wrote.csv and the citations"
            )
        if all(job.block.sets for job in self.pipeline.blocks.values()):
            raise InputError("config key blocks: none of them can be computed from these inputs")

    def require(self, role: str) -> None:
        """Raise an `InputError` if the data folder has no file of this role."""
        if not self.inputs[role]:
            name = f"{role}.csv" if self._is_by_convention else getattr(self.settings.files, role).name
            missing = f"{self.folder / name} is missing" + (", and so is train.csv" if role == "train" else "")
            raise InputError("\n".join([missing, *self.unread()]))

    @property
    def files_read(self) -> list[Path]:
        settings = self.settings
        sections = settings.recommend, settings.suggest, *settings.elsewhere.values()
        named = [settings.drafts, *(value for section in sections for _, value in section)]
        return [*super().files_read, *(Path(name).expanduser() for name in named if isinstance(name, str | Path))]

    def unread(self, companions: Iterable[BasePlan] = ()) -> list[str]:
        """A sentence for each kind of file in the data folder that this workflow passes over."""
        folder = Path(self.run.data).expanduser()
        targets = ((path, plan.target) for plan in companions for path in plan.files_read)
        return unread_files(folder, self.files_read, targets)

    def drafts_file(self) -> Path:
        """The file that the target `suggest` reads."""
        if not self.settings.drafts:
            raise InputError("the target `suggest` needs a file of drafts: add --config drafts=FILE")
        require_readable([path := Path(self.settings.drafts).expanduser()])
        return path

    def search_spaces(self) -> dict[str, list[str]]:
        """For each stacker that the target `tune` can search, its keys. Those that the config sets stay as they are."""
        spaces = {}
        for member in self.pipeline.members:
            fixed = set(self.given.get(member.name) or ())
            fixed |= {"out_of_fold"} if "final" in fixed else set()  # since `tuned` changes the two together
            if keys := [key for key in member.search_space if key.partition(".")[0] not in fixed]:
                spaces[member.name] = keys
        if not spaces:
            raise InputError(
                f"the target `tune` has nothing to search for the stacker {self.pipeline.stacker.name}. It tries the "
                "settings in a stacker's `search`, but for those that the config sets."
            )
        return spaces

    def experiment(self) -> Experiment:
        """The models that the target `compare` measures."""
        if self.settings.compare.cuts and not self.learns_in_time:
            raise InputError("config key compare.cuts: the links have no dates to cut at. Use `seeds`.")
        own_cut = self.settings.compare.splits.get(self.run.seed, {}).get("time")
        if own_cut and own_cut["backtest_from"] != self.settings.time.backtest_from:
            raise InputError(f"config key seed: {self.run.seed} also stands for one of compare.cuts. Use another.")
        return Experiment(self.registry, self._absent, large=self._links_bytes > MANY_LINKS_BYTES)

    @property
    def warnings(self) -> list[str]:
        """What to say beside the run's figures."""
        tuned = (
            "The stacker was tuned. If that was on these holdouts, the figures that rest on them may be a little high."
        )
        return [*self.pipeline.warnings, *[tuned] * self.settings.tuned]

    @property
    def home(self) -> str:
        return f"cached_scores/{self.name}"

    @property
    def cache(self) -> str:
        """The folder of the dataset and the training graphs, which presets share."""
        return f"{self.home}/seed{self.run.seed}"

    @property
    def work(self) -> str:
        return f"{self.cache}/{self.settings.preset}"

    @property
    def results(self) -> str:
        seed = "" if self.run.seed == PUBLISHED_SEED else f"_seed{self.run.seed}"
        return f"submissions/{self.name}/{self.settings.preset}{seed}"

    @property
    def preset_from_results(self) -> str:
        """What a preset in the folder of the results must write to extend this run's."""
        is_ours = self._preset_file.is_relative_to(PRESETS)
        return (
            self.settings.preset if is_ours else relative_path(self._preset_file, Path(self.results).parent.resolve())
        )

    @property
    def title(self) -> str:
        data = "Generated demo graph" if self.is_demo else self.name
        return f"{data}: preset {self.settings.preset}, seed {self.run.seed}"

    @property
    def submissions(self) -> list[str]:
        """One path for each of `ratios`, and those of `auto` and `best`, which every run writes."""
        ratios = [*(self.settings.ratios or [HALF]), "auto", "best"]
        return list(dict.fromkeys(submission_path(self.results, ratio) for ratio in ratios))

    @property
    def tables(self) -> dict[str, str]:
        """The answers beside a test file of the user's own, and in the shape of their sample submission."""
        sample = {"like_sample": f"{self.results}_submission.csv"} if self.inputs["sample"] else {}
        is_own = self.settings.files.test.name != Files().test.name
        return {"scores": f"{self.results}_scores.csv", **sample} if sample or is_own else {}

    @property
    def shares(self) -> list[float]:
        """Those of `ratios` that are numbers."""
        return [ratio for ratio in self.settings.ratios or [HALF] if not isinstance(ratio, str)]

    @property
    def lightgcn_submissions(self) -> list[str]:
        """One path for each of `shares`, or for a half."""
        return list(dict.fromkeys(f"{self.results}_lightgcn_r{share:.6f}.csv" for share in self.shares or [HALF]))

    @property
    def shards(self) -> int:
        """Among how many jobs the authors' lists are shared."""
        size = self._links_bytes
        few = self.is_demo or size < SHARD_BYTES / 200 or bool(self.settings.recommend.authors)
        return self.settings.recommend.shards or (1 if few else min(2 * -(-size // (2 * SHARD_BYTES)), MOST_SHARDS))

    @property
    def _links_bytes(self) -> int:
        """All that is known of the data's size before it is read."""
        return sum(path.stat().st_size for path in self.inputs["train"] if path.is_file())

    def settings_in_use(self) -> dict[str, Any]:
        """The settings behind the scores and the authors' lists, with every default filled in, for the report."""
        used = {component.name for component in self.pipeline.in_use}
        keys = (set(Settings.model_fields) | used) - {"data", "files", "ratios", "drafts", "suggest", "compare", "tune"}
        settings = self.settings.model_dump(mode="json", include=keys)
        return settings | {"recommend": settings["recommend"] | self.pipeline.list_pipelines["authors"].method.plain()}

    def scoring_settings(self) -> dict[str, Any]:
        """Those behind the scores alone, for the metrics."""
        keys = {
            "preset",
            "seed",
            "metric",
            "graph",
            "target",
            "relations",
            "files",
            "split",
            "text",
            "elsewhere",
            "components",
            "blocks",
            "ranks",
        }
        keys |= {"cascade", "known_first", "folds", "stacker", "skipped_by", "tuned"}
        settings = self.settings.model_dump(
            mode="json", include=keys | {one.name for one in self.pipeline.behind_scores}
        )
        return settings | {"files": {role: file for role, file in settings["files"].items() if self.inputs[role]}}

    def is_among(self, rules: Collection[str]) -> bool:
        return "read_data" in rules or "compare" in rules

    def notices(self) -> list[str]:
        lines, folder = [], self.run.data
        if self.is_demo:
            lines.append(f"{folder}/ holds no input files, so this run uses a small generated demo graph.")
        if self.missing_inputs and (not self.is_demo or self.pipeline.blocks_left_out):
            left_out = ", ".join(self.pipeline.blocks_left_out) or "none"
            lines.append(
                f"{self.folder} has no file of {' or '.join(self.missing_inputs)}. Blocks left out: {left_out}."
            )
        return lines + [f"warning: {line}" for line in self.pipeline.warnings]

    def summary(self, rules: Collection[str]) -> list[str]:
        lines, terms = [], self.settings.terms
        if "snapshots" in rules:
            lines += ["", self.result_line("Training graphs", "_snapshots")]
        if "ablation" in rules:
            table = ablation_lines(self.results, self.settings.metric)
            lines += ["", *table, self.result_line("Ablation", "_ablation.csv")]
        if "stage1" in rules:
            table = stage1_lines(self.results, for_any_scores(self.settings.metric))
            lines += ["", *table, self.result_line("Each embedding alone", "_stage1.csv")]
        if "lightgcn_submission" in rules:
            lines += ["", *(f"LightGCN alone: {Path(path).absolute()}" for path in self.lightgcn_submissions)]
        if "table" in rules:
            lines += ["", self.result_line("Validation table", "_table_validation.parquet")]
            lines += [self.result_line("Test table", "_table_test.parquet")] * bool(self.inputs["test"])
        if "compare" in rules:
            lines += ["", *comparison_lines(self.results), self.result_line("Comparison", "_comparison.csv")]
        if "report" in rules:
            lines += ["", self.result_line("Report", "_report.html")]
        if "recommend" in rules:
            tested = given_link_lines(self.results, terms) if self.inputs["test_links"] else []
            tested += (
                [terms.reword(NEW_PAPERS)]
                if self.splits.design.cold in ("papers", "both") and not self.learns_in_time
                else []
            )
            tested += [] if self.learns_in_time else hidden_edge_lines(self.cache, self.run.seed)
            lines += [
                "",
                *list_lines(self.results, terms),
                *tested,
                self.result_line(terms.reword("Reading lists"), "_recommendations.csv"),
            ]
        if "suggest" in rules:
            lines += ["", *draft_lines(self.results), self.result_line("Suggestions", "_suggestions.csv")]
        if "submission" in rules:
            data = "the generated demo graph" if self.is_demo else self.name
            lines += ["", *submission_lines(self.results, self.work, data, self.settings.ratios, self.tables, terms)]
        return lines
