# The most accurate preset: the blocks of `fast`, exact walks, trained embeddings, and two stackers.
extends: fast

blocks:
  - metapath
  - negative_evidence
  - top_similarity
  - peers
  - diffusion
  - reach
  - spectral
  - low_pass
  - low_pass_profile
  - communities
  - context
  - authorship
  - content
  - attributes
  - relations
  - cold_start
  - high_order_directed
  - lightgcn
  - lightgcn_profile
  - variants
  - content_mean
  - mf
  - walk
  - witnesses

# The columns of the other blocks span more orders of magnitude than float16 does.
half_precision:
  [spectral, low_pass, lightgcn, mf, walks, metapath, peers, communities, context, content, cold_start, reach,
   negative_evidence, top_similarity, low_pass_profile, lightgcn_profile, variants, content_mean, walk, witnesses]

split: {masks: auto}
stacker: blend

# The blocks of preset fast settle most pairs.
cascade:
  blocks: [metapath, peers, diffusion, spectral, communities, context, authorship, content, attributes, relations, cold_start]
  non_links: 2

# The network overfits on columns that repeat others. The trees gain from them.
skipped_by:
  neural:
    [negative_evidence, top_similarity, high_order, high_order_directed, variants, content_mean, mf, content_profile, walk, walk_agreement]
neural: {final_networks: 3, epochs: 7, width: 96, item_width: 16, weight_decay: 0.3}

lightgbm:
  out_of_fold: {trees: 100, learning_rate: 0.15}
  final: {trees: 200, learning_rate: 0.09}

lightgcn:
  seeds: [41]
  dims: [32, 64]
  normalisation: symmetric
  masked: true
  paper_input: free
  negatives: 1
  popular_negatives: 0
  coauthor_negatives: 0
  epochs: 5
  batch: 131072
  min_batches: 5
  learning_rate: 0.05

# Beside the other blocks, these two add next to nothing, so they are small.
mf: {dims: [32], epochs: 5, negatives: 1, learning_rate: 0.06}
walks:
  deepwalk: {dim: 32, length: 6, walks_per_node: 1, window: 2, negatives: 2}
  node2vec_local: null

recommend:
  without_dates:
    candidates: 200
    examples: 20000
    retrievers:
      [ridge, peers, citations, co_citations, own_works, team, content, popular, item_knn, item_ridge, low_pass, contrastive,
       attributes, relations, new_papers]
    blocks:
      [metapath, peers, diffusion, spectral, communities, context, authorship, content, similar_papers, low_pass, polynomial, contrastive,
       attributes, relations, cold_start]
