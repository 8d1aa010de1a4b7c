"""Read a FASTA file: each protein's id, its sequence, and its taxon if the header gives one."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.cells import read_lines
from linkstack.common.read.faults import require
from linkstack.companions.proteins.features import KEY, TAXON, protein_ids

ID = r"^>\s*(?:(?:sp|tr)\|([^|\s]+)\S*|(\S*))"  # UniProt's accession, or else the first word
TAXON_IN_HEADER = r"\b(?:OX|TaxID)=([0-9]+)|^>\s*\S+\s+([0-9]+)$"  # as UniProt writes it, or CAFA's test file


def read_fasta(path: Path) -> pd.DataFrame:
    """Return the columns `EntryID`, `sequence` and `taxonomyID`, indexed by the header's line. No taxon gives no text.

    A record that is repeated whole counts once.
    """
    lines = read_lines(path)
    if (lines := lines[~lines.str.startswith(";")]).empty:
        raise InputError(f"{path} lists no protein")
    is_header = lines.str.startswith(">").astype(bool)
    require(path, lines.str.slice(0, 40), is_header[:1], "a FASTA file starts with > and a protein's id")
    headers, residues = lines[is_header], lines[~is_header].str.upper().str.replace(r"\s|[-.]|\*$", "", regex=True)
    require(
        path, lines.str.slice(0, 40), residues.str.fullmatch("[A-Z]*"), "a sequence holds only amino acids' letters"
    )
    parts, starts = residues.tolist(), np.searchsorted(residues.index, headers.index)
    table = pd.DataFrame(
        {
            KEY: _first_group(headers, ID),
            "sequence": ["".join(parts[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)],
            TAXON: _first_group(headers, TAXON_IN_HEADER),
        }
    ).drop_duplicates()
    require(path, headers.str.slice(0, 40), table["sequence"] != "", "a header must have a sequence below it")
    return table.assign(**{KEY: protein_ids(path, table[KEY])})


def _first_group(headers: pd.Series, pattern: str) -> pd.Series:
    groups = headers.astype("string[python]").str.extract(pattern)
    return groups[0].fillna(groups[1]).fillna("").astype("string")
