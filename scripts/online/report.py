from typing import TYPE_CHECKING

from linkstack.core.cards import write_companion_report
from linkstack.core.datasets import CachedDataset
from linkstack.core.files import load_record
from linkstack.core.jobs import job
from linkstack.online.history import History
from linkstack.online.plan import REPLAYED
from linkstack.online.replay import Replayed
from linkstack.online.report import headline, measure, sections
from linkstack.online.schema import Schema

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    history, cached = History.load(inputs.dataset), CachedDataset(inputs.dataset)
    replays = {
        name: Replayed(cached.stored(scores).values, load_record(seconds))
        for name, scores, seconds in zip(REPLAYED.values(), inputs.scores, inputs.seconds, strict=True)
    }
    used = Schema.from_record(load_record(inputs.model[0])["schema"]).numbers
    left_out, measured = [name for name in history.schema.numeric if name not in used], measure(history, replays)
    metrics = {"replay": measured, "columns_left_out": left_out, "numbers_used": used}
    write_companion_report(snakemake, metrics, headline(measured), sections(history, replays, used))
