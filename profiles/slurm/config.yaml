# snakemake --profile profiles/slurm submission. See docs/cluster.md.
executor: slurm
jobs: 50
latency-wait: 60  # seconds for a shared filesystem to show a job's outputs
retries: 1  # with twice the memory and time

# Memory is set by each rule, and GPUs by the config key `device`. Time is in minutes.
default-resources:
  runtime: attempt * (15 + int(input.size_mb / 20))
  # slurm_partition: short
  # slurm_account: my_project

set-resources:
  read_data:
    runtime: attempt * (15 + int(input.size_mb))
  lightgcn:
    runtime: attempt * (30 + int(input.size_mb))
  embedding:
    runtime: attempt * (30 + int(input.size_mb))
  embedding_contrastive:
    runtime: attempt * (30 + int(input.size_mb))
  compare_fit:
    runtime: attempt * (30 + int(input.size_mb))
  walks:
    runtime: attempt * (30 + int(input.size_mb))
  examples:
    runtime: attempt * (15 + int(input.size_mb / 4))
  list_shard:
    runtime: attempt * (15 + int(input.size_mb / 4))
