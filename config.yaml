# Every key can also be given on the command line: --config preset=reference ratios=[0.498,0.5]
# linkstack's docs/configuration.md explains them all.

# The folder with the input files. If data_and_docs holds none, a demo graph is generated.
data: data_and_docs

# Names the folders under submissions/ and cached_scores/. null: the data folder's name.
name: null

# full: the most accurate. fast: nearly as accurate, in a fraction of the time. reference: the published recipe.
# Or a YAML file of your own.
preset: full

# Decides the validation split and the folds.
seed: 202

# The share of test rows to label 1. Each ratio gets its own file, in seconds once the scores exist.
# null: the first that is about as good as any of 0.5, `auto`, the estimated share, and `best`, the cutoff with the highest
# expected F1. Or give a list, such as [0.498, 0.5], [auto] or [threshold].
ratios: null

# Where torch models run: auto (CUDA if there is one), cpu or cuda.
device: auto

# The preset sets the rest. Keys given here are laid over it:
#
# graph: undirected
# target: buy
# metric: auc
# ids: text
# stacker: lightgbm
# components:
#   - my_parts.Fame
# elsewhere: {specter: {papers: specter.npy, saw_links: false}}
# split: {unit: pair, masks: 8, negatives: popular, cold: papers}
# lightgcn: {seeds: [41, 141, 241], dims: [64], loss: hinge}
# walks: {node2vec_local: {p: 0.25, length: 8}, deepwalk: null}
# lightgbm: {leaves: 31}
# tune: {minutes: 10}
# recommend: {k: 50, since: 2020, exclude: read.csv}
# compare: {models: [item_knn, lightgcn, stack], seeds: [201, 202], trials: 50}
# time: {snapshots: 4, period: 0.5}
# drafts: drafts.jsonl
# text: {model: sentence-transformers/all-MiniLM-L6-v2}
# files: {train: {name: library.csv, columns: [reader, doi]}}

# What makes the lists of a collection. auto: the built-in model, or the workflow's models where `linkstack train` found
# them better. built_in or workflow: always that one. Only the workflow's models read keys such as `text` and `time`.
#
# engine: auto

# The targets online, proteins, traffic and air each have a section: see docs/companions/README.md.
