"""Newer data for trained models. It is stored in `updated/`, beside the dataset that they learned from."""

import shutil
from pathlib import Path

from linkstack.core.settings import TextSettings
from linkstack.core.store.files import load_record, save_record
from linkstack.papers.data.dataset import save_dataset
from linkstack.papers.data.inputs import read_dataset
from linkstack.papers.planning.plan import PapersPlan
from linkstack.papers.snapshots.cache import DATASET, UPDATED


def latest_update(cache: Path) -> Path | None:
    """The folder of the newer data, if there is any. Once the cache's own dataset is rebuilt, it counts no longer."""
    note = cache / UPDATED / "update.json"
    follows = note.exists() and load_record(note)["follows"] == load_record(cache / DATASET)["fingerprint"]
    return note.parent if follows else None


def store_update(cache: Path, plan: PapersPlan, encoder: TextSettings | None) -> Path:
    """Make the newer data that of the plan's input files, with vectors of the kind that the models know."""
    folder, summary = cache / UPDATED, load_record(cache / DATASET)
    note = {"follows": summary["fingerprint"], "inputs": plan.inputs_checksum()}
    if latest_update(cache) and load_record(folder / "update.json") == note:
        return folder
    inputs = {role: paths[0] for role, paths in plan.inputs.items() if paths}
    text = encoder or TextSettings(dim=summary["vector_dims"] or 1)
    dataset = read_dataset(inputs, plan.settings.files, plan.settings.ids == "integer", text, plan.settings.device)
    (folder / "update.json").unlink(missing_ok=True)  # first out and last in, since it vouches for the rest
    shutil.rmtree(folder, ignore_errors=True)
    save_dataset(folder / DATASET, dataset)
    save_record(folder / "update.json", note)
    return folder
