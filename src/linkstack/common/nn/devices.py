"""Where torch models run."""

import os

import torch

from linkstack.common.errors import InputError
from linkstack.common.settings import Device


def choose_device(wanted: Device) -> torch.device:
    """Turn the config's `device` into a torch device. Choosing CUDA also makes torch deterministic in this process."""
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("config key device: torch sees no CUDA device here. Use auto or cpu.")
    # By default CUDA adds in whatever order its threads finish, and a seeded run would not repeat.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
    return torch.device("cuda")
