from linkstack.common.nn.devices import choose_device
from linkstack.common.store.datasets import save_parts
from linkstack.companions.proteins.fasta import read_fasta
from linkstack.companions.proteins.features import KEY
from linkstack.companions.proteins.language_model import embed
from linkstack.companions.proteins.settings import LanguageModelSettings
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    proteins = read_fasta(input_paths(snakemake)[f"{snakemake.wildcards.side}_sequences"][0])
    settings, device = LanguageModelSettings(**snakemake.params.settings), choose_device(snakemake.params.device)
    vectors = embed(proteins["sequence"].tolist(), settings, device)
    save_parts(snakemake.output.dataset, {}, {"ids": proteins[KEY].to_numpy(str), "vectors": vectors})
