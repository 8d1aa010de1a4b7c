# Preset fast, for a graph with one kind of node: closed-form blocks whose cost no hub can raise, and LightGBM.
blocks:
  - ends
  - neighbours
  - walk_counts
  - distance
  - similar_neighbours
  - low_rank
  - regions
  - directions
  - link_dates
  - node_vectors
  - node_attributes
  - attributes
  - relations
  - cold_start
# Small holdouts, since a tenth changes the degrees of a sparse graph.
split: {held_out: 0.05, masks: auto, enough_links: 7500, test_graph: all}
cascade: {non_links: 2}
folds: {count: 3, group: pair}
stacker: lightgbm
lightgbm:
  leaves: 15
  reg_lambda: 10
  min_child_samples: 30
  column_sampling: 0.25
  bins: 63
  row_sampling: 0.7
  out_of_fold: {trees: 80, learning_rate: 0.12}
  final: {trees: 220, learning_rate: 0.05}

recommend:
  candidates: 100
  negatives: 30
  examples: 4000
  retrievers: [resource_allocation, pagerank, nearest_vectors, attributes, relations, popular]
  fusion: learned
  blocks:
    [short_paths, ends, neighbours, low_rank, directions, link_dates, node_vectors, node_attributes, attributes, relations]
# A new node is not in the graph, so it gets only the blocks that can start from its neighbours or its text.
suggest:
  candidates: 100
  negatives: 30
  retrievers: [resource_allocation, pagerank, nearest_vectors, at_hand, popular]
  blocks: [short_paths, topic]
