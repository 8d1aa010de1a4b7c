# All that a comparison needs of one seed. It is loaded as a module, once for each seed but the run's own.


include: "common.smk"
include: "layout.smk"
include: "list_layout.smk"
include: "data.smk"
include: "snapshots.smk"
include: "embeddings.smk"
include: "features.smk"
include: "cascade.smk"
include: "stacking.smk"
include: "recommend.smk"
include: "contestants.smk"
