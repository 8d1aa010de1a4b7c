from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.workflow.jobs.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    demo = snakemake.params.demo
    import_module(demo["module"]).write_demo(Path(demo["folder"]))
