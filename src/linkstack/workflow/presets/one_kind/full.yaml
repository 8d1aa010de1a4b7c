# Preset full, for a graph with one kind of node: the blocks of `fast`, more non-links, and two stackers.
extends: fast
split: {enough_links: 60000}
cascade: {non_links: 5}
stacker: blend
lightgbm:
  out_of_fold: {trees: 250, learning_rate: 0.05}
  final: {trees: 700, learning_rate: 0.02}
neural: {final_networks: 3, epochs: 12, weight_decay: 0.5, batch: 256}
