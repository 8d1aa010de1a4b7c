# Preset fast, for a graph with one kind of node.
blocks: [metapath, spectral, content, attributes, cold_start]
split: {held_out: 0.05, masks: 20, test_graph: all}
folds: {count: 3, group: pair}
stacker: lightgbm
lightgbm:
  leaves: 15
  reg_lambda: 10
  min_child_samples: 40
  column_sampling: 0.3
  bins: 63
  out_of_fold: {trees: 150, learning_rate: 0.08}
  final: {trees: 200, learning_rate: 0.06}
