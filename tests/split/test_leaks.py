"""However the links are read and split, a held-out link is nowhere in its snapshot."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from helpers import make_graph, read_folder
from linkstack.evaluation.compare.tuning_split import never_judged
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.validation_pairs import validation_pairs

RELATIONS = {"coauthors": "author_file_ann.txt", "citations": "paper_file_ann.txt", "wrote": "wrote.csv"}


def edges_of(seed, both_ways):
    """Some are listed in both directions, or all are."""
    rng = np.random.default_rng(seed)
    edges = np.unique(np.sort(rng.integers(300, size=(900, 2)), axis=1), axis=0)
    edges = rng.permuted(edges[edges[:, 0] != edges[:, 1]], axis=1)
    return rng.permutation(np.vstack([edges, edges[: round(both_ways * len(edges)), ::-1]]))


def save_links(way, table, folder, rng):
    """Write the links in one of the ways that are read, and return the config for it."""
    ratings, dates = rng.integers(1, 6, len(table)), rng.integers(2010, 2020, len(table))
    if way == "lists":
        lines = table.groupby("user")["item"].agg(lambda items: " ".join(map(str, items)))
        (folder / "train.txt").write_text("".join(f"{user} {items}\n" for user, items in lines.items()))
    elif way == "recbole":
        typed = table.assign(rating=ratings).set_axis(["user_id:token", "item_id:token", "rating:float"], axis=1)
        typed.to_csv(folder / "shop.inter", sep="\t", index=False)
    elif way == "third":
        table.assign(rating=ratings).to_csv(folder / "bipartite_train_ann.txt", sep=" ", header=False, index=False)
        return {"files": {"train": {"third": "weight"}}}
    elif way == "parquet":
        table.assign(weight=ratings).to_parquet(folder / "train.parquet")
    else:
        further = {"plain": {}, "count": {"count": ratings}, "fractions": {"weight": ratings / 7}}
        further |= {"dated": {"year": dates, "weight": ratings}, "labels": {"label": 1, "weight": ratings}}
        table.assign(**further[way]).to_csv(folder / "train.csv", index=False)
    return {}


def by_ids(graph, rows, sides=("author", "paper")):
    ends = (getattr(graph, f"{side}_ids")[nodes].tolist() for side, nodes in zip(sides, rows.T, strict=True))
    return set(zip(*ends, strict=True))


def edges_in(graph):
    """Every edge but the links, in both directions."""
    edges = by_ids(graph, graph.coauthor_rows, ("author",) * 2) | by_ids(graph, graph.citation_rows, ("paper",) * 2)
    edges |= by_ids(graph, graph.wrote_rows)
    return edges | {edge[::-1] for edge in edges}


WAYS = "plain", "count", "fractions", "labels", "dated", "third", "parquet", "lists", "recbole"
COPIES = [(), ("citations",), ("coauthors",), ("wrote",), ("citations", "coauthors")]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(product(WAYS, COPIES))), ids=str)
def test_a_held_out_link_survives_as_no_repeat_reverse_or_other_edge(tmp_path, seed, case):
    (way, copies), rng = case, np.random.default_rng(seed)
    both_ways, is_text = (0, 0.3, 1)[seed % 3], seed % 2 and way in ("plain", "count", "dated", "parquet")
    table = pd.DataFrame(edges_of(seed, both_ways), columns=["user", "item"]).map("n{}".format if is_text else int)
    config = save_links(way, table, tmp_path, rng)
    for role in copies:
        ends = table.to_numpy() if role == "wrote" else rng.permuted(table.to_numpy(), axis=1)
        pd.DataFrame(ends, columns=["from", "to"]).to_csv(tmp_path / RELATIONS[role], index=False)
    whole = read_folder(tmp_path, **config).graph()
    holdouts = [Holdout(), Holdout("row", number=1), Holdout("pair", number=2), Holdout(number=3, cold="both")]
    for holdout in [*holdouts, Holdout("time"), Holdout("time", number=1)]:
        split = draw_split(whole, holdout)
        held_out, links = (by_ids(split.known, rows) for rows in (split.held_out, split.known.link_rows))
        assert len(held_out) > 10 and len(links) > 400
        assert not held_out & links and not held_out & edges_in(split.known)
        if both_ways and split.kind != "time":  # where the other direction came earlier, it is the true past
            assert not held_out & {link[::-1] for link in links}
    left = never_judged(whole, [Holdout(seed=1), Holdout(seed=2)])
    assert not by_ids(whole, draw_split(whole, Holdout(seed=2)).held_out) & edges_in(left)


def test_ids_that_meet_by_chance_leave_the_published_split_as_it_is(world):
    whole = make_graph(120, 900, world.train, world.coauthors, world.citations)
    split = draw_split(whole, Holdout())
    assert split.kind == "row" and len(split.known.link_rows) == 4500
    assert split.known.citation_rows is whole.citation_rows and split.known.coauthor_rows is whole.coauthor_rows


def test_a_weighted_link_is_one_validation_pair():
    links = edges_of(0, 0)
    whole = make_graph(300, 300, links.repeat(3, axis=0)).changed(has_weights=True)
    pairs, labels = validation_pairs(draw_split(whole, Holdout()), whole.link_rows, Holdout())
    assert labels.sum() == len(np.unique(pairs[labels == 1], axis=0)) == round(len(links) / 10)


def test_a_weighted_link_goes_whole_with_its_work():
    rng, wrote = np.random.default_rng(0), np.column_stack([np.arange(60) % 20, 100 + np.arange(60)])
    citations = np.column_stack([wrote[:, 1].repeat(5), rng.integers(100, size=300)])
    links = np.unique(np.column_stack([(citations[:, 0] - 100) % 20, citations[:, 1]]), axis=0).repeat(4, axis=0)
    whole = make_graph(20, 160, links, citations=citations).changed(wrote_rows=wrote, has_weights=True)
    split = draw_split(whole, Holdout())
    assert split.kind == "work" and len(split.held_out)
    assert not by_ids(whole, split.held_out) & by_ids(whole, split.known.link_rows)
