from functools import partial
from typing import TYPE_CHECKING

from linkstack.common.store.files import load_record
from linkstack.workflow.jobs.job import job, log
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.scoring.fallback import count_cold
from linkstack.split.cache import CachedSnapshot
from linkstack.split.holdouts import Mask, take_snapshot
from linkstack.split.texts import refitted_vectors
from linkstack.split.validation_pairs import validation_pairs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, mask = snakemake.input, snakemake.output, Mask(**snakemake.params.mask)
    everything = CachedSnapshot.open(inputs.snapshots[0])
    whole, texts = everything.load(), inputs.texts and load_record(inputs.texts[0])["texts"]
    refit = partial(refitted_vectors, texts, whole.load_vectors().shape[1]) if texts and whole.has("vectors") else None
    snapshot = take_snapshot(whole, mask, refit)
    own_files = {part: outputs[part] for part in snakemake.params.own_parts}
    stored = CachedSnapshot.store(everything.folder, snapshot, whole, own_files)
    stored.save(outputs.held_out, snapshot.held_out, PAIR_COLUMNS)
    stored.save(outputs.works, snapshot.works, ["paper"])
    if hasattr(outputs, "pairs"):  # lists need none
        pairs, labels = validation_pairs(snapshot, whole.link_rows, mask)
        stored.save(outputs.labels, labels, ["label"], pairs=stored.save(outputs.pairs, pairs, PAIR_COLUMNS))
        stored.record["cold_pairs"] = count_cold(snapshot.known, pairs)
    stored.record |= {"cold": mask.cold, "share": mask.share}
    stored.save_record(outputs.snapshot)
    log.info(
        f"by {snapshot.kind}: {len(snapshot.known.link_rows):,} training rows, {len(snapshot.held_out):,} held out"
    )
