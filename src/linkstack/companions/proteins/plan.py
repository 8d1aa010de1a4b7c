"""The files and messages of a run of `proteins`."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from linkstack.companions.proteins.settings import MODELS, Files, Settings
from linkstack.core.store.files import load_record
from linkstack.core.workflow.plans import Plan

OPTIONAL = ("taxa", "electronic", "known", "test_terms")
LEARNED_FROM = ("ontology", "train_terms", "train_features", "train_ids", "test_features", "test_ids", *OPTIONAL[:2])
FINAL = "post-processed"


class ProteinsPlan(Plan[Settings]):
    """The plan of a run of `proteins`, which reads an ontology, annotations and the proteins' features."""

    target, section = "proteins", Settings
    demo_module = "linkstack.companions.proteins.demo"
    demo_files: ClassVar = {role: [name] for role, name in Files() if isinstance(name, str)}

    @property
    def models(self) -> list[str]:
        """The names of the chosen base models, always in one order, since Snakemake would not notice it change."""
        return [name for name in MODELS if name in self.settings.models]

    def find_inputs(self) -> dict[str, list[Path]]:
        files = self.settings.files
        inputs = {"ontology": self.needed(files.ontology), "train_terms": self.needed(files.train_terms)}
        for side in ("train", "test"):
            embeddings = getattr(files, f"{side}_embeddings")
            names = [embedding.vectors for embedding in embeddings] or [getattr(files, f"{side}_features")]
            inputs[f"{side}_features"] = self.needed(*names)
            inputs[f"{side}_ids"] = self.needed(*(embedding.ids for embedding in embeddings))
        return inputs | {role: self.optional(getattr(files, role), getattr(Files(), role)) for role in OPTIONAL}

    def summary(self, rules: Collection[str]) -> list[str]:
        found = load_record(f"{self.results}_metrics.json")["out_of_fold"][FINAL]
        fmax = ", ".join(f"{name[5:]} {value:.4f}" for name, value in found.items() if name.startswith("fmax_"))
        return [
            "",
            f"Out-of-fold average precision {found['average_precision']:.4f}. Fmax: {fmax}.",
            self.result_line("Predictions", ".tsv"),
            self.result_line("Report", "_report.html"),
        ]
