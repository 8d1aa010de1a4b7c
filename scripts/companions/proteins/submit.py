from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.listing import Listing
from linkstack.companions.proteins.submission import Predictions, annotations_of_test
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    files, listing = input_paths(snakemake), Listing(**snakemake.params.listing)
    data = Proteins(snakemake.input.dataset, listing.terms)
    known = [annotations_of_test(path, files["ontology"][0], data) for path in files["known"]]
    Predictions(data, data.load_scores(files["scores"][0]), listing, known).write(snakemake.output[0])
