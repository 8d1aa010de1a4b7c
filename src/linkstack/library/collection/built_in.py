"""A collection's own part of the built-in model: its tables as arrays."""

from pathlib import Path
from tempfile import TemporaryDirectory

from linkstack.common.store.files import load_record, save_record
from linkstack.common.store.transactions import STATE, is_read_only, locked
from linkstack.graph.stored_index import index_code
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.updates import store_dataset
from linkstack.workflow.data_folder import DataFolder

INDEX = Path(STATE, "index")


def open_built_in(data: DataFolder, inputs: str) -> BuiltInModel:
    """On the tables as they are, whose checksum is `inputs`. The arrays are made again if those have changed."""
    with locked(data.folder), TemporaryDirectory() as scratch:
        index, made_from = data.folder / INDEX, {"inputs": inputs, "code": index_code()}
        if (index / "index.json").exists() and load_record(index / "index.json") == made_from:
            return BuiltInModel(index, is_new=False)
        index = Path(scratch) if is_read_only(data.folder) else index
        (index / "index.json").unlink(missing_ok=True)  # first out and last in, since it vouches for the rest
        store_dataset(index, data, None)
        model = BuiltInModel(index, is_new=True)
        save_record(index / "index.json", made_from)
        return model
