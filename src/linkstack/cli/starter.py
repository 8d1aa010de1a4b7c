"""`linkstack init` and `linkstack components`."""

from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.machine import require_full_install
from linkstack.common.read.configs import read_yaml
from linkstack.common.store.files import atomic_write
from linkstack.workflow.launch import WORKFLOW


def init(folder: Path) -> None:
    """Write the starter files into `folder`, unless it has a config.yaml already."""
    require_full_install("the workflow that `linkstack init` sets up")
    if (folder / "config.yaml").exists():
        raise InputError(f"{folder / 'config.yaml'} exists already")
    for name in ("config.yaml", "data_and_docs/README.md", "profiles/slurm/config.yaml"):
        if not (folder / name).exists():
            with atomic_write(folder / name) as file:
                file.write((WORKFLOW / name).read_bytes())
    print(f"Wrote {folder / 'config.yaml'}. Put your files in {folder / 'data_and_docs'}, then: linkstack run")


def list_components() -> None:
    """Print what every component declares, as Markdown tables. The current folder's config.yaml adds its own."""
    require_full_install("`linkstack components`")
    from linkstack.workflow.component_tables import markdown_table
    from linkstack.workflow.registry import KINDS, Registry  # numba is slow to import

    config = Path("config.yaml")
    registry = Registry((config.exists() and read_yaml(config)) or {})
    print("\n\n".join(f"## {kind.kind.capitalize()}s\n\n{markdown_table(registry.all(kind))}" for kind in KINDS))
