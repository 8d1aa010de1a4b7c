"""The files and messages of a run of `proteins`."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from linkstack.common.store.files import load_record
from linkstack.companions.proteins.settings import MODELS, Files, Settings
from linkstack.workflow.base_plan import BasePlan, require_readable

SIDES = ("train", "test")
OPTIONAL = (
    "taxa",
    "test_taxa",
    "electronic",
    "known",
    "test_terms",
    "information",
    "train_sequences",
    "test_sequences",
)
FEATURES = tuple(f"{side}_{part}" for side in SIDES for part in ("features", "ids", "sequences"))
LEARNED_FROM = ("ontology", "train_terms", *FEATURES, "taxa", "test_taxa", "electronic")
IN_DEMO = ("ontology", "train_terms", "train_features", "test_features", "taxa", "electronic", "known", "test_terms")
FINAL = "post-processed"


class ProteinsPlan(BasePlan[Settings]):
    """The plan of a run of `proteins`, which reads an ontology, annotations and the proteins' features."""

    target, section = "proteins", Settings
    demo_module = "linkstack.companions.proteins.demo"
    demo_files: ClassVar = {role: [getattr(Files(), role)] for role in IN_DEMO}

    @property
    def models(self) -> list[str]:
        """The chosen base models, or all for the demo. Their order is fixed, as Snakemake would not see it change."""
        shows_all = self.is_demo and "models" not in self.settings.model_fields_set
        return [name for name in MODELS if shows_all or name in self.settings.models]

    @property
    def has_gcn(self) -> bool:
        """Whether a GCN stacks the base models. By default it does if it has more than one thing to weigh."""
        has_choice = len(self.models) > 1 or bool(self.inputs["electronic"])
        return self.settings.stacker == "gcn" or (self.settings.stacker == "auto" and has_choice)

    def find_inputs(self) -> dict[str, list[Path]]:
        files, embeds = self.settings.files, bool(self.settings.language_model.name)
        inputs = {role: self.optional(getattr(files, role), getattr(Files(), role)) for role in OPTIONAL}
        for side in SIDES:
            embeddings, table = getattr(files, f"{side}_embeddings"), getattr(files, f"{side}_features")
            names = [embedding.vectors for embedding in embeddings] or ([] if embeds else [table])
            inputs[f"{side}_features"] = self.needed(*names)
            inputs[f"{side}_ids"] = self.needed(*(embedding.ids for embedding in embeddings))
            if embeds:
                inputs[f"{side}_sequences"] = self.needed(getattr(files, f"{side}_sequences"))
        return {"ontology": self.needed(files.ontology), "train_terms": self.needed(files.train_terms)} | inputs

    def names_own_files(self) -> bool:
        return super().names_own_files() or bool(self.settings.language_model.name)

    def check(self) -> None:
        if self.inputs["train_sequences"]:
            advice = "To start from the sequences, set config key proteins.language_model.name."
            require_readable(self.inputs["train_features"], advice)
        super().check()

    def summary(self, rules: Collection[str]) -> list[str]:
        metrics = load_record(f"{self.results}_metrics.json")
        return [
            "",
            *_figures("Out-of-fold", metrics["out_of_fold"][FINAL]),
            *(_figures("Test", metrics["test"]) if "test" in metrics else []),
            self.result_line("Predictions", ".tsv"),
            self.result_line("Report", "_report.html"),
        ]


def _figures(kind: str, found: dict[str, float]) -> list[str]:
    plain, weighted = (
        ", ".join(f"{name.removeprefix(start)} {own:.4f}" for name, own in found.items() if name.startswith(start))
        for start in ("fmax_", "weighted_fmax_")
    )
    return [
        f"{kind} average precision {found['average_precision']:.4f}. Fmax: {plain}.",
        f"Weighted by information: {weighted}.",
    ]
