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
