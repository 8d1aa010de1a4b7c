"""`linkstack train`: learn from all that a collection holds, with the current folder's settings."""

from pathlib import Path

from linkstack.cli.refreshing import refresh_saved_lists
from linkstack.common.wording import counted
from linkstack.library.collection.built_in import tune_built_in
from linkstack.library.collection.models import Models
from linkstack.migrations.format2_collection import adopt_earlier_state

TASKS = {"authors": "Authors", "readers": "Libraries", "drafts": "Drafts"}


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
    """By the workflow, or else by tuning the built-in weights. Return whether there was anything new to learn from."""
    if models.need_the_workflow:
        return models.train(on_all_the_data=True, with_console=True)
    if (backtests := tune_built_in(models.folder, models.plan)) is None:
        return False
    if not backtests:
        print(f"{models.folder} has too few works with references to learn from, so the built-in weights stay.")
    for task, found in backtests.items():
        print(
            f"{TASKS[task]}: recall@20 of {counted(found.lists, 'held-out list')} is {found.built_in:.3f} with the "
            f"built-in weights, and {found.tuned:.3f} ± {found.standard_error:.3f} with tuned ones. "
            f"The {'tuned' if found.favours_tuning else 'built-in'} ones serve."
        )
    return True
