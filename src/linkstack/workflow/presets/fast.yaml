# Closed-form blocks alone, and a small network on top. Its cost grows in step with the graph.
blocks:
  - metapath
  - peers
  - diffusion
  - spectral
  - communities
  - context
  - authorship
  - content
  - attributes
  - relations
  - cold_start

cascade: {blocks: [metapath, peers, spectral, context, attributes, relations, cold_start], non_links: 1}

split: {masks: 4, test_graph: all}
ranks: reference
known_first: true
folds: {count: 3, group: author}
stacker: neural
neural: {easy_share: 0.05, epochs: 9, sure: 4}

# The rest serves preset full, and any block or stacker that a config adds.
lightgbm:
  leaves: 48
  reg_lambda: 20
  min_child_samples: 100
  row_sampling: 1
  column_sampling: 0.2
  bins: 63
  easy_share: 0.05
  out_of_fold: {trees: 350, learning_rate: 0.06}
  final: {trees: 450, learning_rate: 0.05}

# Each holdout trains its own copies. `keep: last` treats them all alike, and keeps their validation labels out.
lightgcn:
  seeds: [41]
  dims: [32, 64]
  epochs: 8
  learning_rate: 0.02
  l2: 0.003
  keep: last

mf:
  seeds: [41]
  dims: [64]
  layers: 0
  paper_input: free
  popular_negatives: 0
  coauthor_negatives: 0
  epochs: 15
  learning_rate: 0.03
  l2: 0.02
  keep: last

walks:
  deepwalk: {length: 16, walks_per_node: 2, window: 4}
  node2vec_local: {p: 0.5, q: 4, length: 16, walks_per_node: 2, window: 4}
