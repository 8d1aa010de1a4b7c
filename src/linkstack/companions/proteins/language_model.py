"""A vector for each sequence, from a protein language model: the mean of its residues' last hidden states."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from linkstack.common.errors import InputError
from linkstack.common.progress import progress
from linkstack.companions.proteins.settings import LanguageModelSettings

RARE_RESIDUES = re.compile("[UZOBJ]")  # ProtT5 was trained with X in their place
UNUSED_PARTS = ("pooler.", "contact_head.")  # of ESM


@torch.no_grad()
def embed(sequences: Sequence[str], settings: LanguageModelSettings, device: torch.device) -> np.ndarray:
    """Return sequences x the model's width. A long sequence is read in equal pieces, so that every residue counts."""
    tokenizer, model = _load(str(settings.name), device)
    pieces = [(row, piece) for row, text in enumerate(sequences) for piece in _pieces(text, settings.max_residues)]
    pieces.sort(key=lambda piece: -len(piece[1]))  # little padding, and any lack of memory shows at once
    sums, counts = np.zeros((len(sequences), model.config.hidden_size), np.float32), np.zeros((len(sequences), 1))
    for batch in progress(list(_batches(pieces, settings.batch_residues)), "batches of sequences"):
        rows, words = [row for row, _ in batch], [list(RARE_RESIDUES.sub("X", piece)) for _, piece in batch]
        tokens = tokenizer(
            words, is_split_into_words=True, padding=True, return_special_tokens_mask=True, return_tensors="pt"
        ).to(device)
        states = model(input_ids=tokens["input_ids"], attention_mask=tokens["attention_mask"]).last_hidden_state
        is_residue = (tokens["attention_mask"] * (1 - tokens["special_tokens_mask"]))[..., None]
        np.add.at(sums, rows, (states.float() * is_residue).sum(dim=1).cpu().numpy())
        np.add.at(counts, rows, is_residue.sum(dim=1).cpu().numpy())
    sums /= counts
    return sums


def _pieces(sequence: str, most: int) -> list[str]:
    edges = np.linspace(0, len(sequence), 1 + -(-len(sequence) // most)).astype(int)
    return [sequence[start:end] for start, end in pairwise(edges)]


def _batches(longest_first: list[tuple[int, str]], residues: int) -> Iterator[list[tuple[int, str]]]:
    start = 0
    while start < len(longest_first):
        size = max(1, residues // len(longest_first[start][1]))
        yield longest_first[start : start + size]
        start += size


def _load(name: str, device: torch.device) -> tuple[Any, Any]:
    try:
        from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer, logging
    except ImportError:
        raise InputError(
            "config key proteins.language_model needs the extra `proteins`: pip install '.[proteins]'"
        ) from None
    logging.set_verbosity_error()  # it would warn about the unused parts too
    try:
        loader: Any = AutoModelForTextEncoding if AutoConfig.from_pretrained(name).model_type == "t5" else AutoModel
        tokenizer = AutoTokenizer.from_pretrained(name)
        model, loaded = loader.from_pretrained(name, output_loading_info=True)
    except (OSError, ValueError) as error:
        raise InputError(f"config key proteins.language_model.name: {name} cannot be loaded. {error}") from None
    if missing := sorted(key for key in loaded["missing_keys"] if not key.startswith(UNUSED_PARTS)):
        raise InputError(f"config key proteins.language_model.name: {name} lacks the weights {missing[0]}")
    return tokenizer, model.float().to(device).eval()
