# All that a comparison needs of one seed. It is loaded as a module, once for each seed but the run's own.


include: "../common.smk"
include: "../files.smk"
include: "../list_files.smk"
include: "../read.smk"
include: "../split.smk"
include: "../embeddings.smk"
include: "../features.smk"
include: "../cascade.smk"
include: "../stacking.smk"
include: "../recommend.smk"
include: "compare_models.smk"
