"""`linkstack train`: learn from all that a collection holds, with the current folder's settings."""

from pathlib import Path

from linkstack.collection.format2 import adopt_earlier_state
from linkstack.collection.models import Models
from linkstack.commands.refreshing import refresh_saved_lists


def train(folder: Path) -> None:
    """Train the models, unless that would change nothing."""
    adopt_earlier_state(folder, Path())
    models = Models(folder, Path(), follow_here=True)
    if models.train(on_all_the_data=True, with_console=True):
        print(f"Trained {folder}.")
    else:
        models.remember_project()
        print(f"{folder} is trained already, on this data and with these settings.")
    refresh_saved_lists(folder)
