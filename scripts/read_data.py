import shutil
from pathlib import Path

from linkstack.common.settings import TextSettings
from linkstack.common.store.files import save_record
from linkstack.common.store.transactions import steady
from linkstack.data.dataset import save_dataset
from linkstack.data.files import Files, RelationFile
from linkstack.data.further_relations import Further
from linkstack.data.inputs import read_dataset
from linkstack.data.terms import Terms
from linkstack.split.cache import UPDATED, CachedSplit
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    params, outputs = snakemake.params, snakemake.output
    inputs = {role: paths[0] for role, paths in input_paths(snakemake).items() if paths}
    text = TextSettings(**params.text["settings"])
    cache = Path(outputs.dataset).parents[1]
    shutil.rmtree(cache / UPDATED, ignore_errors=True)
    tables = {name: RelationFile(**file) for name, file in params.further["relations"].items()}
    further = Further(params.further["target"], tables, Path(params.folder))
    with steady(Path(params.folder)), (terms := Terms(**params.terms)).in_errors():
        files, device = Files(**params.files), params.text["device"]
        dataset = read_dataset(inputs, files, params.ids["integer"], text, device, params.graph, terms, further)
    save_dataset(outputs.dataset, dataset)
    save_record(outputs.source, {"folder": params.folder})
    save_record(outputs.split, CachedSplit.of_files(cache).record)
    log.info(dataset.in_words())
