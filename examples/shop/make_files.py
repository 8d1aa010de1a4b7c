"""Write the folder `shop`, with made-up purchases. A fifth of the products are new, and nobody has bought them yet.

The folder `shop_log` has the same test, and a log that also holds what the users viewed.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

USERS, ITEMS, PURCHASES, VIEWS = 600, 1500, 24_000, 60_000
KINDS = np.array(["tea", "coffee", "bread", "cheese", "fruit", "spices", "pasta", "sweets", "juice", "nuts"])

rng, folder = np.random.default_rng(0), Path("shop")
tastes, kinds = rng.dirichlet(np.full(len(KINDS), 0.08), USERS), rng.integers(len(KINDS), size=ITEMS)
appeal = rng.lognormal(0, 0.8, ITEMS)
chances = (tastes[:, kinds] + 0.002) * appeal * rng.lognormal(0, 0.6, (USERS, 1))
bought = rng.random(chances.shape) < chances * PURCHASES / chances.sum()

users, items = np.nonzero(bought)
is_new, dice = np.arange(ITEMS) % 5 == 0, rng.random(len(users))
is_known, is_asked = ~is_new[items] & (dice >= 0.1), dice < np.where(is_new[items], 0.3, 0.1)
# Each purchase that is asked about comes with a product that its user did not buy, and that is as new as the other.
others = [
    (user, rng.choice(np.flatnonzero(~bought[user] & (is_new == is_new[item]))))
    for user, item in zip(users[is_asked], items[is_asked], strict=True)
]
test = rng.permutation(np.vstack([np.column_stack([users, items])[is_asked], others]))


def named(pairs: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame([(f"u{user}", f"P-{item:04d}") for user, item in pairs], columns=["user", "item"])


folder.mkdir(exist_ok=True)
named(np.column_stack([users, items])[is_known]).to_csv(folder / "train.csv", index=False)
named(test).to_csv(folder / "test.csv", index_label="id")
pd.DataFrame({"bought": np.zeros(len(test), int)}).to_csv(folder / "sample_submission.csv", index_label="id")
prices = (12 / appeal**0.5 * rng.lognormal(0, 0.3, ITEMS)).round(2)
products = {"item": [f"P-{item:04d}" for item in range(ITEMS)], "kind": KINDS[kinds], "price": prices}
pd.DataFrame(products).to_csv(folder / "items.csv", index=False)
print(f"Wrote train.csv, test.csv, sample_submission.csv and items.csv to {folder}/")

# Every known purchase has its view. Those that are asked about lie in the future, and so do their views.
known = np.column_stack([users, items])[is_known]
views = np.vstack([known, np.argwhere(~bought & (rng.random(chances.shape) < chances * VIEWS / chances.sum()))])
with_log = shutil.copytree(folder, Path("shop_log"), dirs_exist_ok=True)
pd.concat([named(views).assign(event="view"), named(known).assign(event="buy")]).to_csv(
    with_log / "train.csv", index=False
)
brands = [f"{KINDS[kind]} maker {item % 4}" for item, kind in enumerate(kinds)]
pd.DataFrame({"item": products["item"], "brand": brands}).to_csv(with_log / "brands.csv", index=False)
(with_log / "linkstack.yaml").write_text("target: buy\nrelations:\n  brand: {name: brands.csv, joins: [item, brand]}\n")
print(f"Wrote the same to {with_log}/, with views in train.csv, brands.csv, and a linkstack.yaml that explains both")
