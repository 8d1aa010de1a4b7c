from typing import TYPE_CHECKING, Any

from linkstack.common.seeds import named_rng
from linkstack.common.store.files import save_record
from linkstack.workflow.jobs.job import job
from linkstack.evaluation.list_quality import check_lists
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.tasks import HeldOut
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.split.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, k, most = snakemake.input, snakemake.params.check["k"], snakemake.params.check["examples"]
    snapshot, reranker = CachedSnapshot.open(inputs.snapshots[0]), Reranker.load(inputs.reranker)
    held_out, rng = HeldOut(snapshot, snapshot.load(), inputs), named_rng(reranker.seed, "checked")
    model = TwoStageModel(held_out.graph, reranker.recipe, snapshot.embeddings(inputs.embeddings))
    if snakemake.params.check["task"] == "drafts":
        forms = held_out.draft_forms(most and most // 4, bool(reranker.encoder), reranker.seed, rng)
        found = {
            name: {"drafts": len(labelled.owners), **check_lists(model, reranker.stacker, labelled, k, in_depth=True)}
            for name, labelled in forms.items()
            if len(labelled.owners)
        }
        figures: dict[str, Any] = {"forms": found}
    else:
        labelled = held_out.to_measure_on(most, reranker.seed)
        in_depth, figures = snapshot.holds_out == "future", {"authors": len(labelled.owners)}
        figures |= check_lists(model, reranker.stacker, labelled, k, in_depth) if len(labelled.owners) else {}
    about = {"held_out": snapshot.holds_out, "known_until": snapshot.known_until, "warnings": snapshot.warnings}
    save_record(snakemake.output[0], {"k": k, **figures, **about})
