import pandas as pd

from linkstack.common.store.arrays import Stored
from linkstack.common.store.files import save_record
from linkstack.data.files import TableFile
from linkstack.data.sample import read_own_cells, read_sample
from linkstack.scoring.cutoff import Estimate, submission_path
from linkstack.scoring.tables import write_like_sample, write_scores
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    inputs, asked, paths = snakemake.input, snakemake.params.asked, input_paths(snakemake)
    f1 = Estimate.load(inputs.estimate).f1_of_each(asked["ratios"], asked["results"])
    predicted = pd.read_csv(submission_path(asked["results"], max(f1, key=f1.__getitem__)))["Predicted"].to_numpy()
    test, probabilities = read_own_cells(paths["test"][0], TableFile(**asked["file"])), Stored(inputs.scores).values
    write_scores(snakemake.output.scores, test, probabilities, predicted)
    wanted = False
    for path in paths["sample"]:
        sample = read_sample(path, test, paths["test"][0])
        wanted = asked["holds"] == "probabilities" or (asked["holds"] == "auto" and sample.seems_to_want_probabilities)
        write_like_sample(snakemake.output.like_sample, sample, probabilities if wanted else predicted)
    save_record(snakemake.output.record, {"sample_holds": "probabilities" if wanted else "labels"})
