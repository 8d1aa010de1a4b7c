from typing import TYPE_CHECKING

from linkstack.companions.traffic.roads import Roads
from linkstack.workflow.jobs.job import input_paths, job, log

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files = input_paths(snakemake)
    roads = Roads.read(files["attributes"][0], files["topology"][0])
    roads.save(snakemake.output.dataset)
    log.info(f"{len(roads.links):,} links, and {len(roads.edges):,} edges between them")
