# Snakemake loads this by itself, and `linkstack run` passes it on whatever other profile is in use.

# The default scheduler starts a solver each time a job ends, which is slow beside our many short jobs.
scheduler: greedy

# Without `code`, which goes by a script's date. Each rule has a hash of its code as a param instead.
rerun-triggers: [mtime, params, input]

# A run that gets the lock knows that the run which left an incomplete file is over.
rerun-incomplete: true

# Our sidecars check the cache. Snakemake's own checksums of each job's small inputs would take a fifth of a short run.
max-checksum-file-size: "0"
