from importlib import import_module
from pathlib import Path

from linkstack.workflow.jobs.job import job

with job(snakemake):
    demo = snakemake.params.demo
    import_module(demo["module"]).write_demo(Path(demo["folder"]))
