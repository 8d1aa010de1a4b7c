"""What is held out must leave no trace in a snapshot."""

from functools import partial

import numpy as np
import pytest

from helpers import make_graph, read_folder, with_own_ids
from linkstack.common.errors import InputError
from linkstack.data.dataset import save_dataset
from linkstack.split.cache import PARTS, CachedSplit
from linkstack.split.holdouts import KINDS, LEAK_THROUGH_WORKS, Holdout, draw_split, findable_links
from linkstack.split.texts import refitted_vectors
from linkstack.split.validation_pairs import validation_pairs
from linkstack.split.works import choose_works, comes_from_works, without_works
from linkstack.workflow.plan import Plan
from works import random_work, random_works, write_works

LINKS = "bipartite_train_ann.txt"


def cached_whole(folder):
    dataset = read_folder(folder, text={"dim": 8})
    save_dataset(folder / "cache/data/dataset.json", dataset)
    return CachedSplit.of_files(folder / "cache").load(), dataset.texts


def stage_1_inputs(folder, holdout):
    """From the user's files, through the cache, to all that a job can ask of its graph. And what was held out."""
    (folder / "venues.csv").write_text("\n".join(f"{paper},v{paper % 3}" for paper in range(120)))
    (folder / "linkstack.yaml").write_text("relations: {venue: {name: venues.csv, joins: [paper, venue]}}")
    (whole, texts), plan = cached_whole(folder), Plan({"data": str(folder), "split": {"unit": holdout.unit}})
    split = draw_split(whole, holdout, partial(refitted_vectors, texts, 8))
    own = {part: folder / f"cache/own_{part}.npy" for part in plan.splits.own_parts(holdout.unit)}
    stored = CachedSplit.store(folder / "cache", split, whole, own)
    graph = stored.load()
    seen = {part: stored.part(part).tolist() for part in PARTS if "dates" not in part}
    return seen | {"shape": (graph.n_authors, graph.n_papers), "name": graph.name}, split.held_out.tolist()


def rewrite_links(folder, change):
    np.savetxt(folder / LINKS, change(np.loadtxt(folder / LINKS, int, delimiter=",", skiprows=1)), "%d")


def change_held_out_rows(folder, works, holdout, rng):
    def change(links):
        # Rows are told apart by giving each a paper of its own.
        rows = draw_split(make_graph(1, len(links), [(0, row) for row in range(len(links))]), holdout).held_out[:, 1]
        links[rows] = rng.integers([40, 120], size=(len(rows), 2))
        return links

    rewrite_links(folder, change)


def change_held_out_pairs(folder, works, holdout, rng):
    """Pairs are dealt out by their sorted order, so each moves only within the gap to its neighbour, and repeats."""

    def change(links):
        held_out = {*map(tuple, draw_split(with_own_ids(make_graph(40, 120, links)), holdout).held_out.tolist())}
        taken = {*map(tuple, links.tolist())}
        moved = {(a, p): (a, p + ((a, p + 1) not in taken and p < 119)) for a, p in held_out}
        repeats = [pair for pair in moved.values() for _ in range(rng.integers(3))]
        return [moved.get(pair, pair) for pair in map(tuple, links.tolist())] + repeats

    rewrite_links(folder, change)


def change_held_out_works(folder, works, holdout, rng):
    held_out = choose_works(cached_whole(folder)[0], holdout.share, holdout.seed, holdout.number)
    rewritten = {number: random_work(number + 1, rng, len(works)) | {"paper": number} for number in held_out}
    write_works([rewritten.get(work["paper"], work) for work in works], folder)


CHANGES = {"row": change_held_out_rows, "pair": change_held_out_pairs, "work": change_held_out_works}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "time"])  # test_time.py has that one
def test_changing_only_what_is_held_out_changes_no_stage_1_input(kind, seed, tmp_path):
    works, holdout = random_works(seed), Holdout(kind, share=[0.1, 0.25][seed % 2], seed=seed, number=seed % 3)
    write_works(works, tmp_path)
    before, held_out = stage_1_inputs(tmp_path, holdout)
    CHANGES[kind](tmp_path, works, holdout, np.random.default_rng(seed))
    after, held_out_now = stage_1_inputs(tmp_path, holdout)
    assert held_out_now != held_out and after == before
    assert all(map(len, before.values()))
    assert stage_1_inputs(tmp_path, holdout._replace(number=3))[0] != before


def test_a_held_out_work_takes_along_what_only_it_accounts_for():
    # Authors 0 and 1 wrote paper 0, which cites 2 and 3. Author 1 also wrote paper 1, which cites 3, and saved 4.
    links, vectors = [[0, 2], [0, 3], [1, 2], [1, 3], [1, 4]], np.ones((6, 2), np.float32)
    graph = make_graph(3, 5, links, [[1, 0], [1, 2]], [[0, 2], [0, 3], [1, 3]], vectors)
    assert not comes_from_works(graph)
    graph = graph.changed(wrote_rows=np.array([[0, 0], [1, 0], [1, 1]], np.int32))
    rest, held_out = without_works(graph, np.array([0]))
    assert comes_from_works(graph) and rest.link_rows.tolist() == [[1, 3], [1, 4]]
    others = rest.coauthor_rows, rest.citation_rows, rest.wrote_rows
    assert [rows.tolist() for rows in others] == [[[1, 2]], [[1, 3]], [[1, 1]]]
    assert rest.load_vectors().any(axis=1).tolist() == [False, *[True] * 5]
    assert findable_links(rest, held_out).tolist() == [[0, 2], [0, 3], [1, 2]]


def test_links_that_come_from_works_are_held_out_by_work_or_get_a_warning(tmp_path):
    write_works(random_works(0), tmp_path)
    whole, _ = cached_whole(tmp_path)
    found = [draw_split(whole, Holdout(unit)) for unit in ("auto", "row")]
    assert [(one.kind, one.warnings) for one in found] == [("work", []), ("row", [LEAK_THROUGH_WORKS])]
    assert draw_split(with_own_ids(whole).changed(wrote_rows=whole.wrote_rows[:0]), Holdout()).kind == "row"
    with pytest.raises(InputError, match="needs papers with authors"):
        draw_split(whole.changed(wrote_rows=whole.wrote_rows[:0]), Holdout("work"))


def test_the_masks_hold_out_each_works_links_exactly_once(tmp_path):
    write_works(random_works(0), tmp_path)
    whole, _ = cached_whole(tmp_path)
    held_out = np.vstack([draw_split(whole, Holdout("work", number=number)).held_out for number in range(10)])
    assert sorted(held_out.tolist()) == sorted(whole.link_rows.tolist())


def test_a_paper_that_only_a_held_out_work_names_is_not_asked_about(tmp_path):
    works = random_works(0)
    write_works([work | {"references": [*work["references"], 120 + work["paper"]]} for work in works], tmp_path)
    whole, _ = cached_whole(tmp_path)
    split = draw_split(whole, Holdout())
    pairs, labels = validation_pairs(split, whole.link_rows, Holdout())
    assert (split.held_out[:, 1] >= 120).any() and labels.mean() == 0.5
    assert (pairs[labels == 1, 1] < 120).all()
