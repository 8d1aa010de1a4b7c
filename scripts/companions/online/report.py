from linkstack.common.report.cards import write_companion_report
from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import load_record
from linkstack.companions.online.history import History
from linkstack.companions.online.plan import REPLAYED
from linkstack.companions.online.replay import Replayed
from linkstack.companions.online.report import headline, measure, sections
from linkstack.companions.online.schema import Schema
from linkstack.workflow.jobs.job import job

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
    write_companion_report(snakemake, metrics, headline(history.task, measured), sections(history, replays, used))
