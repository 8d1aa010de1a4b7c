# The most accurate preset: the closed-form blocks, the published families sized for a CPU, and two stackers.
extends: fast

blocks:
  - metapath
  - negative_evidence
  - top_similarity
  - peers
  - diffusion
  - spectral
  - communities
  - context
  - authorship
  - content
  - high_order
  - high_order_directed
  - lightgcn
  - variants
  - content_mean
  - mf
  - content_profile
  - walk
  - walk_agreement
  - witnesses

split: {masks: 6}
stacker: blend
neural: {final_networks: 3}

recommend:
  without_dates:
    candidates: 200
    examples: 20000
    retrievers:
      [ridge, peers, citations, co_citations, own_works, team, content, popular, item_knn, item_ridge, low_pass, contrastive]
    blocks:
      [metapath, peers, diffusion, spectral, communities, context, authorship, content, similar_papers, low_pass, polynomial, contrastive]
