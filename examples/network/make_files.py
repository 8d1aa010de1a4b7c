"""Write network/train.csv, a made-up edge list. Its nodes lie in a plane, and near ones are likelier to be linked."""

from pathlib import Path

import numpy as np
import pandas as pd

NODES, REACH = 800, 0.03

rng, folder = np.random.default_rng(0), Path("network")
places, activity = rng.random((NODES, 2)), rng.lognormal(0, 0.7, NODES)
chances = np.outer(activity, activity) * np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / REACH) * 3
edges = np.argwhere(np.triu(rng.random(chances.shape) < chances, 1))

folder.mkdir(exist_ok=True)
table = pd.DataFrame([(f"n{one}", f"n{other}") for one, other in edges], columns=["source", "target"])
table.to_csv(folder / "train.csv", index=False)
print(f"Wrote {len(table):,} edges to {folder}/train.csv")
