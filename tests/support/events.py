"""A generated shop's log, in which every buy has its view and its cart, and the ways to cut a test from it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.data.pairs import is_among
from shop import named


class Log(NamedTuple):
    shape: tuple[int, int]
    buys: np.ndarray
    views: np.ndarray  # of what was not bought, as are the carts
    carts: np.ndarray


def generate_log(users=600, items=900, views=30_000, seed=0):
    """Users look at what suits their taste, and buy a fifth of that: more often what suits them best."""
    rng = np.random.default_rng(seed)
    fit = rng.standard_normal((users, 8)) @ rng.standard_normal((8, items)) / 8**0.5
    chances = np.exp(1.8 * fit.clip(max=2.5)) * np.outer(rng.lognormal(0, 0.5, users), rng.lognormal(0, 0.6, items))
    seen = rng.permutation(np.argwhere(rng.random(fit.shape) < chances * views / chances.sum()))
    wish = fit[tuple(seen.T)] + rng.standard_normal(items)[seen[:, 1]] + 1.5 * rng.standard_normal(len(seen))
    is_bought, is_carted = (wish > np.quantile(wish, share) for share in (0.8, 0.7))
    return Log((users, items), seen[is_bought], seen[~is_bought], seen[is_carted & ~is_bought])


def cut_log(log, views_kept, carts_kept=0.0, non_links="any", seed=0):
    """The table of events, the test rows and their labels. These shares of the test's buys keep their other events."""
    rng, count = np.random.default_rng(seed), len(log.buys) // 6
    asked, known = log.buys[:count], log.buys[count:]
    others = rng.permutation(log.views) if non_links == "viewed" else rng.integers(log.shape, size=(3 * count, 2))
    taken = np.vstack([log.buys, log.views]) if non_links == "unseen" else log.buys
    test = np.vstack([asked, others[~is_among(others, taken)][:count]])
    events = {
        "view": [known, log.views, asked[: round(views_kept * count)]],
        "cart": [known, log.carts, asked[: round(carts_kept * count)]],
        "buy": [known],
    }
    table = pd.concat([named(np.vstack(rows)).assign(event=event) for event, rows in events.items()])
    test = rng.permutation(test)
    return table.sample(frac=1, random_state=seed), test, is_among(test, log.buys).astype(np.int8)


def write_log(folder, table, test=None):
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / "train.csv", index=False)
    if test is not None:
        named(test).to_csv(folder / "test.csv", index=False)
