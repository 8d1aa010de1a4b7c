from typing import TYPE_CHECKING

from linkstack.core.jobs import input_paths, job, log
from linkstack.traffic.roads import Roads

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files = input_paths(snakemake)
    roads = Roads.read(files["attributes"][0], files["topology"][0])
    roads.save(snakemake.output.dataset)
    log.info(f"{len(roads.links):,} links, and {len(roads.edges):,} edges between them")
