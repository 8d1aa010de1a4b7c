# Snakemake loads this by itself.
# The default scheduler starts a solver each time a job ends, which is slow beside our many short jobs.
scheduler: greedy
# Without `code`, which goes by a script's date. Each rule has a hash of its code as a param instead.
rerun-triggers: [mtime, params, input]
