from typing import Any

from linkstack.common.seeds import named_rng
from linkstack.common.store.files import save_record
from linkstack.evaluation.list_quality import check_lists
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.recommend.tasks import HeldOut
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, k, most = snakemake.input, snakemake.params.check["k"], snakemake.params.check["examples"]
    split, reranker = CachedSplit.open(inputs.splits[0]), Reranker.load(inputs.reranker)
    held_out, rng = HeldOut(split, split.load(), inputs), named_rng(reranker.seed, "checked")
    model = TwoStageModel(held_out.graph, reranker.config, split.embeddings(inputs.embeddings))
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
        in_depth, figures = split.holds_out == "future", {"authors": len(labelled.owners)}
        figures |= check_lists(model, reranker.stacker, labelled, k, in_depth) if len(labelled.owners) else {}
    about = {"held_out": split.holds_out, "known_until": split.known_until, "warnings": split.warnings}
    save_record(snakemake.output[0], {"k": k, **figures, **about})
