"""`linkstack train`: learn from all that a collection holds, with the current folder's settings."""

from pathlib import Path

from linkstack.cli.refreshing import refresh_saved_lists
from linkstack.library.collection.models import Models
from linkstack.migrations.format2_collection import adopt_earlier_state


def train(folder: Path) -> None:
    """Train the models, unless that would change nothing."""
    adopt_earlier_state(folder, Path())
    models = Models(folder, Path(), follow_here=True)
    if learn_from_all(models):
        print(f"Trained {folder}.")
    else:
        print(f"{folder} is trained already, on this data and with these settings.")
    models.remember_project()
    refresh_saved_lists(folder)


def learn_from_all(models: Models) -> bool:
    """Return whether there was anything new to learn from."""
    return models.train(on_all_the_data=True, with_console=True)
