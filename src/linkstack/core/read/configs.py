"""Read settings from YAML."""

from pathlib import Path
from typing import Any

import yaml

from linkstack.core.errors import InputError


def read_yaml(path: Path) -> Any:
    """Return a YAML file's content, or None if it holds only comments. A fault raises `InputError`."""
    try:
        with path.open(encoding="utf-8") as file:
            return yaml.safe_load(file)
    except OSError as error:
        raise InputError(str(error)) from None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        raise InputError(f"{path} is not YAML in UTF-8: {error}") from None
