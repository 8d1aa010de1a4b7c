from functools import partial

from linkstack.common.store.files import load_record, save_record
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.scoring.fallback import count_cold
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.implied import kept_in, undated_warnings
from linkstack.split.texts import refitted_vectors
from linkstack.split.validation_pairs import validation_pairs
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    inputs, outputs, holdout = snakemake.input, snakemake.output, Holdout(**snakemake.params.holdout)
    dataset = CachedSplit.open(inputs.splits[0])
    whole = dataset.load()
    texts = load_record(inputs.texts[0])["texts"] if inputs.texts else []
    refit = partial(refitted_vectors, texts, whole.load_vectors().shape[1]) if texts and whole.has("vectors") else None
    split = draw_split(whole, holdout, refit)
    if split.kind == "time":
        split = split._replace(warnings=[*split.warnings, *undated_warnings(whole)])
    own_files = {part: outputs[part] for part in snakemake.params.own_parts}
    stored = CachedSplit.store(dataset.folder, split, whole, own_files)
    stored.save(outputs.held_out, split.held_out, PAIR_COLUMNS)
    stored.save(outputs.works, split.works, ["paper"])
    if hasattr(outputs, "pairs"):  # lists need none
        with whole.terms.in_errors():
            pairs, labels = validation_pairs(split, whole.link_rows, holdout)
        stored.save(outputs.labels, labels, ["label"], pairs=stored.save(outputs.pairs, pairs, PAIR_COLUMNS))
        stored.record["cold_pairs"] = count_cold(split.known, pairs)
    stored.record |= {"cold": holdout.cold, "share": holdout.share}
    stored.record |= (
        {"relations": kept} if (kept := kept_in(whole, snakemake.params.holdout.get("relations", {}))) else {}
    )
    save_record(outputs.split, stored.record)
    log.info(f"by {split.kind}: {len(split.known.link_rows):,} training rows, {len(split.held_out):,} held out")
