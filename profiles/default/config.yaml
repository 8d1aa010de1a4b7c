# Snakemake loads this by itself.
# The default scheduler starts a solver each time a job ends, which is slow beside our many short jobs.
scheduler: greedy
