"""Whether a list of unlabelled pairs asks about links that are yet to come, in a dated graph with one kind of node.

Nodes are active at different times. Future links join those of the latest links, and others those of any link.
"""

import numpy as np

from linkstack.common.decisions import estimate_share
from linkstack.common.seeds import named_rng
from linkstack.graph import Graph
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.periods import FEWEST_LINKS

LATEST, BANDS = 0.1, (0.25, 0.5, 0.7, 0.85)  # a share of the links, and quantiles of their ends' mean dates
MARGIN, MARGIN_PER_ROW = 5, 0.004  # in nats: by how much the latest links must fit better
SAMPLE = 20_000


def asks_about_later_links(whole: Graph, rows: np.ndarray) -> bool:
    """The rows are taken for a mixture of non-links and of either kind of link, on a histogram of their ends' dates."""
    dated = ~np.isnan(whole.dates_of_links)
    if not whole.has_one_kind or dated.sum() < FEWEST_LINKS or not len(rows):
        return False
    links, dates, rng = whole.link_rows[dated], whole.link_dates[dated], named_rng("later links")
    ends, own = (links[:, 0], dates) if whole.kind == "undirected" else (links.ravel(), dates.repeat(2))
    sums, counts = (np.bincount(ends, weights, whole.n_authors) for weights in (own, None))
    with np.errstate(invalid="ignore", divide="ignore"):  # a node with no other link gets NaN, and a band of its own
        of_nodes = sums / counts
        of_links = np.where(counts[links] > 1, (sums[links] - dates[:, None]) / (counts[links] - 1), np.nan)
    limits = np.append(np.nanquantile(of_nodes[ends], BANDS), np.inf)

    def cells(mean_dates: np.ndarray) -> np.ndarray:
        bands = np.searchsorted(limits, mean_dates)
        return (np.sort(bands) if whole.kind == "undirected" else bands) @ [len(limits) + 1, 1]

    asked = cells(of_nodes[rng.permutation(rows)[:SAMPLE]])

    def chances(mean_dates: np.ndarray) -> np.ndarray:
        found = np.bincount(cells(mean_dates), minlength=(len(limits) + 1) ** 2) + 0.5
        return (found / found.sum())[asked]

    def fit(of_some: np.ndarray) -> float:
        """With the likeliest of uniform non-links, those that keep a link's source, and those by popularity too."""
        sources, (one, other) = rng.choice(of_some[:, 0], SAMPLE), rng.choice(of_nodes[:-1], (2, SAMPLE))
        if_link, fits = chances(of_some), []
        for non_links in ((one, other), (sources, other), (sources, rng.choice(of_nodes[links[:, 1]], SAMPLE))):
            if_not = chances(np.column_stack(non_links))
            share = estimate_share(if_link / (if_link + if_not), 0.5)
            fits.append(np.log(share * if_link + (1 - share) * if_not).sum())
        return max(fits)

    latest = of_links[dates >= np.quantile(dates, 1 - LATEST)]
    if fit(latest) - fit(of_links) < MARGIN + MARGIN_PER_ROW * len(asked):
        return False
    # Where new links come only from new nodes, as citations do, the past has no such links to learn from.
    last = draw_split(whole, Holdout("time"))
    return last.kind == "time" and len(last.held_out) >= max(
        FEWEST_LINKS / 2, (len(links) - len(last.known.link_rows)) / 10
    )
