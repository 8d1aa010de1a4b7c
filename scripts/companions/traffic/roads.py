from linkstack.companions.caching import save_fields
from linkstack.companions.traffic.roads import Roads
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    files = input_paths(snakemake)
    roads = Roads.read(files["attributes"][0], files["topology"][0])
    save_fields(snakemake.output.dataset, roads)
    log.info(f"{len(roads.links):,} links, and {len(roads.edges):,} edges between them")
