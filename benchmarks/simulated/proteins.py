"""CAFA 5's numbers: 142,246 training and 141,865 test proteins, 43,248 terms, and vectors of width 1,024.

Proteins come in families, which share a direction and some of their terms.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.matrices import count_matrix
from linkstack.companions.proteins.obo import read_obo

TRAINING, TEST, WIDTH = 142_246, 141_865, 1024
ASPECTS = {"biological_process": 27_942, "molecular_function": 11_263, "cellular_component": 4_043}
FAMILIES, TERMS_PER_FAMILY, SECOND_PARENT, ANSWERED = 3000, 4, 0.4, 0.02


def write(folder: Path, share: float) -> None:
    rng, training = np.random.default_rng(0), round(share * TRAINING)
    proteins = np.array([f"P{number:06}" for number in range(training + round(share * TEST))])
    ontology = read_obo(_write_ontology(folder / "go-basic.obo", rng)).ontology
    family, centres = rng.integers(FAMILIES, size=len(proteins)), rng.standard_normal((FAMILIES, WIDTH), np.float32)
    shared = (len(ontology.terms) * rng.random((FAMILIES, TERMS_PER_FAMILY)) ** 2).astype(int)[family]
    given = np.column_stack([shared, rng.integers(len(ontology.terms), size=len(proteins))])
    rows, places = np.nonzero(rng.random(given.shape) < 0.6)
    truth = ontology.with_ancestors(
        count_matrix(np.column_stack([rows, given[rows, places]]), len(proteins), len(ontology.terms))
    ).tocoo()
    table = pd.DataFrame({"EntryID": proteins[truth.row], "term": ontology.terms[truth.col]})
    roots = pd.DataFrame({"EntryID": np.setdiff1d(proteins[:training], proteins[rows]), "term": ontology.terms[0]})
    pd.concat([table[truth.row < training], roots]).to_csv(folder / "train_terms.tsv", sep="\t", index=False)
    table[truth.row >= len(proteins) * (1 - ANSWERED)].to_csv(folder / "test_terms.tsv", sep="\t", index=False)
    for side, part in (("train", slice(training)), ("test", slice(training, None))):
        vectors = centres[family[part]]
        np.save(folder / f"{side}.npy", vectors + rng.standard_normal(vectors.shape, np.float32))
        np.save(folder / f"{side}_ids.npy", proteins[part])
    listed = (f"  {side}_embeddings: [{{vectors: {side}.npy, ids: {side}_ids.npy}}]\n" for side in ("train", "test"))
    (folder / "proteins.yaml").write_text("files:\n" + "".join(listed))


def _write_ontology(path: Path, rng: np.random.Generator) -> Path:
    stanzas, first = ["format-version: 1.2\nontology: simulated\n"], 0
    for aspect, count in ASPECTS.items():
        for place in range(count):
            parents = {int(place * rng.uniform(0.1, 0.5)) for _ in range(1 + (rng.random() < SECOND_PARENT))}
            above = "".join(f"is_a: GO:{first + parent:07}\n" for parent in sorted(parents - {place}))
            stanzas.append(f"[Term]\nid: GO:{first + place:07}\nname: term\nnamespace: {aspect}\n{above}")
        first += count
    path.write_text("\n".join(stanzas))
    return path
