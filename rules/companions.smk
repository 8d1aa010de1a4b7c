# What the companion workflows share: their plans, how they watch the user's files, and their demos.

from linkstack.air.plan import AirPlan
from linkstack.online.plan import OnlinePlan
from linkstack.proteins.plan import ProteinsPlan
from linkstack.traffic.plan import TrafficPlan

companions = {kind.target: or_exit(kind, config) for kind in (OnlinePlan, ProteinsPlan, TrafficPlan, AirPlan)}


def code_of(script):
    """Like the two below, this is a function, so that only a run that needs the rule pays for it."""
    return lambda wildcards: code(script)


def files_of(companion, *roles):
    def files(wildcards):
        or_exit(companion.check)
        return {role: [watched(companion, path) for path in companion.inputs[role]] for role in roles}

    return files


def checksums_of(companion, *roles):
    watched_roles = [] if companion.is_demo else roles
    return lambda wildcards: {role: list(map(checksum, companion.inputs[role])) for role in watched_roles}


def dataset_files(companion, *parts, folder="data"):
    arrays = {part: f"{companion.work}/{folder}/{part}.npy" for part in parts}
    return {"dataset": f"{companion.work}/{folder}/dataset.json", **arrays}


def report_files(companion):
    return {"metrics": f"{companion.results}_metrics.json", "page": f"{companion.results}_report.html"}


def seed_and_device(companion):
    return {"seed": companion.run.seed, "device": companion.run.device}


for companion in (companion for companion in companions.values() if companion.is_demo):

    rule:
        """Generate small inputs with planted structure."""
        name:
            f"{companion.target}_demo"
        output:
            [str(path) for paths in companion.inputs.values() for path in paths],
        log:
            f"{companion.work}/logs/demo.log",
        benchmark:
            f"{companion.work}/logs/demo.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=500,
        params:
            code=lambda wildcards, target=companion.target: code("companion_demo", f"linkstack.{target}.demo"),
            demo={"module": f"linkstack.{companion.target}.demo", "folder": str(companion.folder)},
        script:
            "../scripts/companion_demo.py"
