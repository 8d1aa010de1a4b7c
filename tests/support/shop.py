"""A generated shop as its owner would save it: train.csv, test.csv, and the attributes of users and items."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers import make_graph, with_own_ids
from linkstack.data.pairs import is_among

GROUPS = 6


class Shop(NamedTuple):
    users: int
    items: int
    links: np.ndarray  # all of them, distinct and shuffled

    def graph(self, links):
        return with_own_ids(make_graph(self.users, self.items, links))


def generate_shop(users=400, items=600, rows=16_000, seed=0):
    """Users buy mostly within their own group, which is their number modulo GROUPS. Both sides have long tails."""
    rng = np.random.default_rng(seed)
    activity, appeal = rng.lognormal(0, 0.8, users), rng.lognormal(0, 1, items)
    chances = np.outer(activity, appeal) * np.where(
        np.arange(users)[:, None] % GROUPS == np.arange(items) % GROUPS, 40, 1
    )
    drawn = np.unique(rng.choice(chances.size, rows, p=chances.ravel() / chances.sum()))
    return Shop(users, items, rng.permutation(np.column_stack(np.divmod(drawn, items))))


def non_links(shop, links, kind, rng, among=None):
    """One for each of `links`, drawn the slow and obvious way."""
    taken, found = set(map(tuple, shop.links.tolist())), []
    of_user, of_item = (pd.Series(shop.links[:, 1 - side]).groupby(shop.links[:, side]).agg(list) for side in (0, 1))
    items = np.arange(shop.items) if among is None else among
    draws = {
        "uniform": lambda user, item: (rng.integers(shop.users), rng.choice(items)),
        "per_author": lambda user, item: (user, rng.choice(items)),
        "per_paper": lambda user, item: (rng.integers(shop.users), item),
        "popular": lambda user, item: (user, shop.links[rng.integers(len(shop.links)), 1]),
        "near": lambda user, item: (user, rng.choice(of_user[rng.choice(of_item[rng.choice(of_user[user])])])),
    }
    for link in links:
        found.append(next(pair for pair in iter(lambda link=link: draws[kind](*link), None) if pair not in taken))
    return np.array(found)


def split_shop(shop, kind="per_author", cold_side=None, times=1, seed=0):
    """The training links, the test rows and their labels. A fifth of the nodes of `cold_side` are new."""
    rng, is_cold = np.random.default_rng(seed), np.zeros(len(shop.links), bool)
    if cold_side is not None:
        is_cold = shop.links[:, cold_side] % 5 == 0
    dice = rng.random(len(is_cold))
    warm, cold = shop.links[~is_cold & (dice < 0.1)], shop.links[is_cold & (dice < 0.4)]
    items = np.arange(shop.items)
    pools = (items[items % 5 > 0], items[items % 5 == 0]) if cold_side == 1 else (None, None)
    others = [
        non_links(shop, own.repeat(times, 0), kind, rng, pool)
        for own, pool in zip((warm, cold), pools, strict=True)
        if len(own)
    ]
    test = rng.permutation(np.vstack([warm, cold, *others]))
    return shop.links[~is_cold & (dice >= 0.1)], test, is_among(test, shop.links).astype(np.int8)


def named(pairs):
    return pd.DataFrame(
        {"customer": [f"c{user}" for user in pairs[:, 0]], "product": [f"{item:04d}" for item in pairs[:, 1]]}
    )


def write_shop(shop, train, test, folder):
    """The attributes give each node's group away, but for a tenth of the nodes."""
    folder.mkdir(parents=True, exist_ok=True)
    named(train).to_csv(folder / "train.csv", index=False)
    rows = named(test).assign(shelf=np.resize(["=1+1", "-2", "top"], len(test)))
    rows.insert(0, "id", [f"t{row}" for row in range(len(test))])
    rows.to_csv(folder / "test.csv", index=False)
    users, items = np.arange(shop.users), np.arange(shop.items)
    towns = np.where(users % 11 == 3, "", np.array([*"ABCDEF"])[users % GROUPS])
    people = {"customer": [f"c{user}" for user in users], "name": [f"Shopper {user}" for user in users], "town": towns}
    pd.DataFrame(people).to_csv(folder / "users.csv", index=False)
    tags = [f"kind{item % GROUPS}|size{item % 7}" for item in items]
    goods = {"product": [f"{item:04d}" for item in items], "title": [f"Article number{item}" for item in items]}
    years = np.where(items == 7, "V", (1990 + items % 13).astype(str))
    pd.DataFrame(goods | {"tags": tags, "year": years}).to_csv(folder / "items.csv", index=False)
