from typing import TYPE_CHECKING

from linkstack.core.store.files import atomic_write, load_record, save_record
from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.workflow.jobs import job
from linkstack.papers.compare.table import as_latex, as_markdown, caption, long_table, short_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    outputs, seeds, entries = snakemake.output, snakemake.params.seeds, snakemake.params.entries
    stored = list(map(load_record, snakemake.input))
    in_order = iter(stored)
    records = {task: {name: [next(in_order) for _ in seeds] for name in names} for task, names in entries}
    table, note = long_table(records, seeds), caption(seeds)
    short = short_table(table)
    write_for_spreadsheets(outputs.csv, table)
    for path, text in ((outputs.markdown, as_markdown(short, note)), (outputs.latex, as_latex(short, note))):
        with atomic_write(path) as file:
            file.write(text.encode())
    warnings = dict.fromkeys([*(line for one in stored for line in one["warnings"]), *snakemake.params.warnings])
    shown = {
        "table": {"columns": list(short), "data": short.to_numpy().tolist()},
        "caption": note,
        "warnings": list(warnings),
    }
    save_record(outputs.record, shown | {"dataset": stored[0]["dataset"]})
