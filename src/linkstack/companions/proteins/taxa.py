"""Each protein's taxon, from tables or from the headers of FASTA files, as columns of features."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.read.columns import is_missing, read_columns
from linkstack.common.read.ids import IdIndex
from linkstack.common.read.names import Wanted
from linkstack.companions.proteins.fasta import read_fasta
from linkstack.companions.proteins.features import KEY, TAXON, protein_ids

log = logging.getLogger(__name__)
TAXON_NUMBER = r"(?i)^(?:(?:ncbi)?tax(?:on|id)[:_])?([0-9]+)(?:[.,]0+)?$"


def one_hot_taxa(
    paths: Sequence[Path], proteins: pd.Index, training: int, min_count: int, fasta_files: Sequence[Path] = ()
) -> np.ndarray:
    """A column for each taxon with enough training proteins, and one for all other and unknown taxa.

    A protein's taxon comes from the first file that gives one. With no taxon at all, there is no column.
    """
    taxa = pd.Series(pd.NA, range(len(proteins)), "string")
    for table in (*map(_read_table, paths), *map(read_fasta, fasta_files)):
        places = IdIndex(pd.Index(table[KEY])).find(proteins)
        given = table[TAXON].mask(is_missing(table[TAXON])).reset_index(drop=True).reindex(places)
        taxa = taxa.fillna(given.reset_index(drop=True))
    if taxa.isna().all() and not paths:
        return np.empty((len(proteins), 0), np.float32)
    if taxa.iloc[training:].isna().all():
        log.warning(
            f"warning: {[*paths, *fasta_files][0]} lists none of the test proteins, so they all count as of a rare "
            "taxon. Give theirs under config key proteins.files.test_taxa or test_sequences."
        )
    counts = taxa.iloc[:training].value_counts()
    common = counts.index[counts >= min_count].sort_values()
    return np.eye(len(common) + 1, dtype=np.float32)[common.get_indexer(taxa)]


def _read_table(path: Path) -> pd.DataFrame:
    table = read_columns(path, Wanted([KEY, TAXON]))[[KEY, TAXON]]
    table = table.assign(**{TAXON: table[TAXON].str.replace(TAXON_NUMBER, r"\1", regex=True)}).drop_duplicates()
    return table.assign(**{KEY: protein_ids(path, table[KEY])})
