from linkstack.common.settings import ONE_KIND
from linkstack.common.store.files import atomic_write, load_record, save_record
from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.evaluation.compare.table import as_latex, as_markdown, caption, chosen_table, long_table, short_table
from linkstack.workflow.jobs.job import job

with job(snakemake):
    outputs, seeds, entries = snakemake.output, snakemake.params.seeds, snakemake.params.entries
    stored = list(map(load_record, snakemake.input))
    in_order = iter(stored)
    records = {task: {name: [next(in_order) for _ in seeds] for name in names} for task, names in entries}
    table = long_table(records, seeds)
    short, chosen = short_table(table), chosen_table(table)
    note = caption(table, snakemake.params.measured_on, has_one_kind=stored[0]["graph"] in ONE_KIND)
    write_for_spreadsheets(outputs.csv, table)
    for path, write in ((outputs.markdown, as_markdown), (outputs.latex, as_latex)):
        with atomic_write(path) as file:
            file.write(write(short, note, chosen).encode())
    warnings = dict.fromkeys([*(line for one in stored for line in one["warnings"]), *snakemake.params.warnings])
    shown = {
        "table": {"columns": list(short), "data": short.to_numpy().tolist()},
        "chosen": chosen.to_dict("list"),
        "caption": note,
        "warnings": list(warnings),
    }
    save_record(outputs.record, shown | {"dataset": stored[0]["dataset"]})
