"""A generated ontology and proteins. A protein gains a child term when its vector points that term's way."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.store.files import atomic_write
from linkstack.companions.proteins.settings import Files

ASPECTS = ("molecular_function", "biological_process", "cellular_component")
TERMS, TRAINING, TEST, DIM = 120, 500, 150, 16


def write_demo(folder: Path) -> None:
    """Write a made-up ontology, and its proteins' features, taxa and annotations, into `folder`."""
    rng, files = np.random.default_rng(0), Files()
    proteins, terms = np.array([f"P{n:04}" for n in range(TRAINING + TEST)]), [f"GO:{n + 1:07}" for n in range(TERMS)]
    vectors, taxa = rng.standard_normal((len(proteins), DIM)), rng.choice(4, len(proteins), p=[0.5, 0.3, 0.17, 0.03])
    truth, stanzas = np.zeros((len(proteins), TERMS), bool), ["format-version: 1.2\nontology: demo\n"]
    for number, term in enumerate(terms):
        aspect, place = number % len(ASPECTS), number // len(ASPECTS)
        lines = ["[Term]", f"id: {term}", f"name: term {number + 1}", f"namespace: {ASPECTS[aspect]}"]
        if place:
            parents = np.unique(rng.integers((place + 2) // 3, size=1 + (place % 4 == 0))) * len(ASPECTS) + aspect
            lines += [f"is_a: {terms[parents[0]]}", *(f"relationship: part_of {terms[other]}" for other in parents[1:])]
            drive = vectors @ rng.normal(0, 0.6, DIM) + rng.standard_normal(4)[taxa] + rng.logistic(size=len(proteins))
            truth[:, number] = truth[:, parents].all(axis=1) & (drive > 0.5)
        else:
            truth[:, number] = rng.random(len(proteins)) < 0.85
        stanzas.append("\n".join(lines) + "\n")

    def annotations(chosen: np.ndarray, rows: slice) -> pd.DataFrame:
        protein, term = chosen[rows].nonzero()
        return pd.DataFrame({"EntryID": proteins[rows][protein], "term": np.take(terms, term)})

    training, test, chance = slice(TRAINING), slice(TRAINING, None), rng.random(truth.shape)
    features = pd.DataFrame(vectors.round(3)).add_prefix("x").mask(rng.random(vectors.shape) < 0.02)
    features.insert(0, "EntryID", proteins)
    tables = {
        files.train_features: features[training],
        files.test_features: features[test],
        files.train_terms: annotations(truth, training),
        files.test_terms: annotations(truth, test),
        files.electronic: annotations(np.where(truth, chance < 0.2, chance < 0.003), slice(None)),
        files.known: annotations(truth & (chance > 0.99), test),
        files.taxa: pd.DataFrame({"EntryID": proteins, "taxonomyID": 1000 + taxa}),
    }
    texts = {name: table.to_csv(sep="\t", index=False) for name, table in tables.items()}
    for name, text in (texts | {files.ontology: "\n".join(stanzas)}).items():
        with atomic_write(folder / name) as file:
            file.write(text.encode())
