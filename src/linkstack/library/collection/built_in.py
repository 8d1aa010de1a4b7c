"""A collection's own part of the built-in model: its tables as arrays."""

from pathlib import Path
from tempfile import TemporaryDirectory

from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import load_record, save_record
from linkstack.common.store.transactions import STATE, is_read_only, locked
from linkstack.common.waiting import waiting
from linkstack.graph.stored_index import index_code, restore_index, store_index
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.updates import store_dataset
from linkstack.split.cache import DATASET
from linkstack.workflow.data_folder import DataFolder

INDEX = Path(STATE, "index")


@waiting("Opening the collection")
def open_built_in(data: DataFolder, inputs: str) -> BuiltInModel:
    """On the tables as they are, whose checksum is `inputs`. The arrays are made again if those have changed."""
    with locked(data.folder), TemporaryDirectory() as scratch:
        index, is_writable = data.folder / INDEX, not is_read_only(data.folder)
        note, made_from = index / "index.json", {"inputs": inputs, "code": index_code()}
        stored = load_record(note) if note.exists() else {}
        if is_writable and stored != made_from:
            note.unlink(missing_ok=True)  # first out and last in, since it vouches for the rest
        if stored.get("inputs") != inputs:
            index = index if is_writable else Path(scratch)
            store_dataset(index, data, None)
        model = BuiltInModel(index)
        graph, dataset = model.corpus("authors").graph, CachedDataset(index / DATASET)
        if stored == made_from:
            restore_index(graph, dataset)
        elif is_writable:
            store_index(graph, dataset)
            save_record(note, made_from)
        return model
