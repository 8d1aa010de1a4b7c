# The published recipe.
blocks:
  - lightgcn
  - metapath
  - negative_evidence
  - top_similarity
  - variants
  - content_mean
  - mf
  - content_profile
  - walk
  - walk_agreement
  - high_order
  - high_order_directed

lightgcn:
  seeds: [41, 141]
  dims: [128, 512]
  layers: 2
  epochs: 16
  learning_rate: 0.01
  l2: 0.003

mf:
  seeds: [41]
  dims: [256]
  layers: 0
  paper_input: free
  popular_negatives: 0
  coauthor_negatives: 0
  epochs: 20
  learning_rate: 0.02
  l2: 0.02

# p below 1 favours stepping back, q below 1 moving outward. DeepWalk is p = q = 1.
walks:
  deepwalk: {dim: 64, length: 20, window: 5}
  deepwalk_near: {dim: 128, length: 12, window: 2, walks_per_node: 6}
  deepwalk_far: {dim: 64, length: 30, window: 10, walks_per_node: 2}
  node2vec_outward: {p: 1, q: 0.5}
  node2vec_inward: {p: 1, q: 2}
  node2vec_explore: {p: 4, q: 0.25}
  node2vec_local: {p: 0.5, q: 4}

split: {masks: 1, test_graph: split, negatives: uniform, cold: none}
ranks: list
known_first: false
folds: {count: 5, group: none}
stacker: lightgbm

lightgbm:
  leaves: 15
  reg_lambda: 8
  min_child_samples: 100
  row_sampling: 0.9
  column_sampling: 0.9
  out_of_fold: {trees: 1200, learning_rate: 0.025}
  final: {trees: 1400, learning_rate: 0.022}
