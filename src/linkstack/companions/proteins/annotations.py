"""Read proteins and their terms: from a table, or from a GAF file, which has evidence codes and may say NOT."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linkstack.common.errors import InputError
from linkstack.common.read.batches import column_batches, line_batches
from linkstack.common.read.faults import require
from linkstack.common.read.ids import IdIndex, as_ids
from linkstack.common.read.names import REMARKS, Wanted
from linkstack.companions.proteins.features import KEY
from linkstack.companions.proteins.obo import OBSOLETE, Obo

log = logging.getLogger(__name__)
AS_IN_A_LINK = r"^(?:https?://.*/)?([A-Za-z]+)[_.:]([0-9]+)$"  # and as R names a column
COLUMNS = Wanted([KEY, "term"], ["aspect", "evidence", "qualifier"])
GAF_COLUMNS, GAF_WIDTH = {KEY: 1, "qualifier": 3, "term": 4, "evidence": 6}, 15
# Those that CAFA counts as the truth.
EXPERIMENTAL = ["EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP", "TAS", "IC"]
NO_DATA, CODE = "ND", "[A-Za-z]{2,3}"
LEFT_OUT = {
    "denied": "say NOT, or have the evidence code ND",
    "experimental": "have an experimental evidence code, and would give the labels away",
    "inferred": "have no experimental evidence code",
    "obsolete": "have obsolete terms",
    "undefined": "have terms that the ontology does not define",
    "featureless": "are about proteins with no features",
}
WORTH_A_WARNING = ("obsolete", "undefined")


def read_annotations(
    path: Path, obo: Obo, proteins: pd.Index, must_be_in: Path | None = None, electronic: bool = False
) -> np.ndarray:
    """Distinct pairs of protein and term numbers. Other proteins are skipped, unless `must_be_in` should list them.

    If `electronic`, rows with an experimental evidence code are left out. Otherwise a GAF file gives only those.
    """
    n_terms = len(obo.ontology.terms)
    index, from_gaf, left_out, keys = IdIndex(proteins), is_gaf(path), Counter[str](), [np.empty(0, np.int64)]
    for table in _gaf_batches(path) if from_gaf else _table_batches(path):
        rows = index.find(as_ids(path, table[KEY], integer=False))
        if must_be_in and not from_gaf and len(bare := table[KEY][rows < 0]):
            raise InputError(f"{path}, line {bare.index[0]}: protein {bare.iloc[0]} has no features in {must_be_in}")
        if must_be_in:
            left_out["featureless"] += int((rows < 0).sum())
        if from_gaf:
            table, rows = table[rows >= 0], rows[rows >= 0]
        if electronic and "evidence" in table:
            is_code = table["evidence"].str.fullmatch(f"{CODE}|")
            require(path, table["evidence"], is_code, "the evidence must be one GO code, such as IEA or IDA")
        terms = _numbers(table["term"], obo)
        if not from_gaf:  # GAF files come out every month, and are seldom as old as the ontology
            require(path, table["term"], terms.notna(), "the term must be one that the ontology defines")
        kept = rows >= 0
        for reason, applies in (_by_evidence(table, electronic, from_gaf) | _by_term(terms)).items():
            left_out[reason] += int((kept & (dropped := applies.to_numpy(bool))).sum())
            kept &= ~dropped
        keys.append(pd.unique(rows[kept] * n_terms + terms[kept].to_numpy(np.int64)))
    for reason, count in (+left_out).items():
        message = f"{path}: {count:,} rows are left out, since they {LEFT_OUT[reason]}"
        log.warning(f"warning: {message}") if reason in WORTH_A_WARNING else log.info(message)
    return np.column_stack(np.divmod(np.unique(np.concatenate(keys)), n_terms)).astype(np.int32)


def is_gaf(path: Path) -> bool:
    """Whether a file's name says that it is in the GO Consortium's format."""
    return ".gaf" in map(str.lower, path.suffixes) or path.name.startswith("gene_association.")


def _table_batches(path: Path) -> Iterator[pd.DataFrame]:
    for table in column_batches(path, COLUMNS):
        if unread := [
            name for name in table if name not in (KEY, "term", *COLUMNS.optional) and not REMARKS.fullmatch(name)
        ]:
            raise InputError(
                f"{path}: the column {unread[0]} is not read, and it might say NOT or hold a score. "
                "Keep the rows that are true, and remove the column."
            )
        yield table


def _gaf_batches(path: Path) -> Iterator[pd.DataFrame]:
    for lines in line_batches(path):
        lines = lines[~lines.str.match('"?!')]
        cells = pc.split_pattern(pa.array(lines), "\t", max_splits=GAF_WIDTH)
        is_whole = pd.Series(np.asarray(pc.list_value_length(cells)) >= GAF_WIDTH, lines.index)
        require(
            path, lines.str.slice(0, 60), is_whole, f"a row of a GAF file has at least {GAF_WIDTH} cells, with tabs"
        )
        columns = {name: pc.utf8_trim(pc.list_element(cells, at), ' "') for name, at in GAF_COLUMNS.items()}
        table = pd.DataFrame({name: pd.array(own, "string[pyarrow]") for name, own in columns.items()}, lines.index)
        is_code = table["evidence"].str.fullmatch(CODE)
        require(path, table["evidence"], is_code, "cell 7 must be an evidence code such as IDA")
        yield table


def _numbers(terms: pd.Series, obo: Obo) -> pd.Series:
    codes, distinct = pd.factorize(terms)
    plain = pd.Series(distinct, dtype="string").str.replace(AS_IN_A_LINK, r"\1:\2", regex=True)
    numbers = [obo.numbers.get(term, obo.numbers.get(other)) for term, other in zip(distinct, plain, strict=True)]
    return pd.Series(np.array(numbers, float)[codes], terms.index)


def _by_evidence(table: pd.DataFrame, electronic: bool, from_gaf: bool) -> dict[str, pd.Series]:
    given = table.reindex(columns=["evidence", "qualifier"], fill_value="").astype("string")
    codes = given["evidence"].str.upper()
    reasons = {
        "denied": given["qualifier"].str.upper().str.contains(r"(?:^|[^A-Z])NOT(?:$|[^A-Z])") | (codes == NO_DATA)
    }
    if electronic:
        return reasons | {"experimental": codes.isin(EXPERIMENTAL)}
    return reasons | ({"inferred": ~codes.isin(EXPERIMENTAL)} if from_gaf else {})


def _by_term(terms: pd.Series) -> dict[str, pd.Series]:
    return {"obsolete": terms == OBSOLETE, "undefined": terms.isna()}
