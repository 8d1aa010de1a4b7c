import subprocess
import sys

from linkstack.papers.blocks import BLOCKS


def test_only_the_jobs_that_train_a_network_pay_for_torch():
    blocks = [f"papers.features.{block.module or name}" for name, block in BLOCKS.items()]
    others = [
        "papers.plan",
        "papers.inputs",
        "papers.embeddings.walks",
        "papers.validation",
        "stackers.stage",
        "stackers.trees",
    ]
    imports = ", ".join(f"linkstack.{module}" for module in blocks + others)
    code = f"import sys, {imports}; print(*sorted({{'torch', 'snakemake'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
