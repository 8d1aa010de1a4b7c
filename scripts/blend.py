from typing import TYPE_CHECKING

import numpy as np

from linkstack.core.files import save_record
from linkstack.core.jobs import job, log
from linkstack.papers.validation import Validation
from linkstack.stackers.blend import Blend
from linkstack.stackers.folds import out_of_fold
from linkstack.stackers.settings import FoldSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params = snakemake.params
    validation = Validation(snakemake.input, params.known_first)
    members = np.column_stack([validation.load_scores(path) for path in snakemake.input.members])[validation.learned]
    labels, folds = validation.labels[validation.learned], validation.folds(FoldSettings(**params.folds), params.seed)
    validation.save_scores(snakemake.output.scores, out_of_fold(Blend.fit, members, labels, folds))
    blend = Blend.fit(members, labels)
    save_record(snakemake.output.weights, blend._asdict())
    log.info(", ".join(f"{kind} {weight:.2f}" for kind, weight in zip(params.members, blend.weights, strict=True)))
