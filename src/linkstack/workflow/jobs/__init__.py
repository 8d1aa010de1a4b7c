"""What stands between Snakemake and the library: components, plans and jobs."""
