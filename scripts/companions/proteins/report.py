from linkstack.common.report.cards import write_companion_report
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.information import accretion, read_information, write_information
from linkstack.companions.proteins.listing import Listing
from linkstack.companions.proteins.plan import FINAL
from linkstack.companions.proteins.report import heading, measure_stages, measure_test, sections
from linkstack.companions.proteins.submission import Predictions, annotations_of_test
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    files, listing = input_paths(snakemake), Listing(**snakemake.params.listing)
    data = Proteins(snakemake.input.dataset, listing.terms)
    models = zip(files["bases"], snakemake.params.trained, strict=True)
    bases = {path.stem.replace("_", " "): data.load_scores(path, trained) for path, trained in models}
    stacked, given = data.load_scores(files["scores"][0]), files["information"]
    information = read_information(given[0], data.whole) if given else accretion(data.whole, data.truth)
    write_information(snakemake.output.information, data.whole, information)
    metrics = {"out_of_fold": measure_stages(data, bases, stacked, snakemake.params.has_gcn, listing, information)}
    for answers in files["test_terms"]:
        truth, *known = (annotations_of_test(path, files["ontology"][0], data) for path in (answers, *files["known"]))
        metrics["test"] = measure_test(Predictions(data, stacked, listing, known), truth, information)
    headline = {heading(name): value for name, value in metrics["out_of_fold"][FINAL].items()}
    write_companion_report(snakemake, metrics, headline, sections(data, metrics, stacked))
