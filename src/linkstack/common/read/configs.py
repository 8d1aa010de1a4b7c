"""Read settings from YAML."""

from pathlib import Path
from typing import Any

import yaml

from linkstack.common.errors import InputError


class _Loader(yaml.SafeLoader):
    """PyYAML lets a repeated key replace the first without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if key.value in lines:
                raise InputError(
                    f"{self.name}, line {key.start_mark.line + 1}: the key `{key.value}` is on line {lines[key.value]} "
                    "already. Join the two."
                )
            lines[key.value] = key.start_mark.line + 1
        return node


def read_yaml(path: Path) -> Any:
    """Return a YAML file's content, or None if it holds only comments. A fault raises `InputError`."""
    try:
        with path.open(encoding="utf-8") as file:
            return yaml.load(file, _Loader)
    except OSError as error:
        raise InputError(str(error)) from None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        raise InputError(f"{path} is not YAML in UTF-8: {error}") from None
