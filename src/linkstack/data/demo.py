"""A generated citation graph with planted structure, of any size."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.store.files import atomic_write
from linkstack.data.files import Files
from linkstack.data.pairs import draw_non_links

REFERENCES_PER_WORK = 14
TEAM_SIZE = 3
TOPIC_WIDTH = 25  # papers
STRAY_SHARE = 0.08


class Size(NamedTuple):
    """How many of each thing to generate. The defaults are the demo's."""

    authors: int = 400
    papers: int = 3_000
    train_rows: int = 16_000
    test_rows: int = 12_000
    citations: int = 12_000
    coauthors: int = 600
    dim: int = 32


class World(NamedTuple):
    """What the competition's five files hold, and the test pairs' true labels."""

    train: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray
    coauthors: np.ndarray
    citations: np.ndarray
    vectors: np.ndarray


def generate(size: Size, seed: int = 0, link_share: float = 0.5) -> World:
    """Papers lie on a ring of topics. Teams of nearby authors write some of them, and link to all that these cite."""
    rng = np.random.default_rng(seed)
    fame = np.append(0, np.cumsum(rng.lognormal(0, 1.1, size.papers)))
    activity = np.append(0, np.cumsum(rng.lognormal(0, 0.7, size.authors)))

    def near(places: np.ndarray, weights: np.ndarray, width: float) -> np.ndarray:
        """For each place on the ring (0 to 1), a node near it, drawn by weight."""
        count = len(weights) - 1
        start = np.interp(places * count, np.arange(count + 1), weights / weights[-1])
        drawn = start + rng.standard_t(2, len(places)) * width / count
        return np.searchsorted(weights[1:-1] / weights[-1], drawn % 1)

    def references(citing: np.ndarray) -> np.ndarray:
        places = np.where(rng.random(len(citing)) < STRAY_SHARE, rng.random(len(citing)), citing / size.papers)
        return near(places, fame, TOPIC_WIDTH)

    n_positives = round(size.test_rows * link_share)
    n_works = -(-(size.train_rows + n_positives) // (REFERENCES_PER_WORK * TEAM_SIZE))
    works = rng.integers(size.papers, size=n_works)
    teams = near(np.repeat(works, TEAM_SIZE) / size.papers, activity, 3).reshape(n_works, TEAM_SIZE)
    teams[np.argsort(works), 0] = np.arange(n_works) * size.authors // n_works  # so that everyone writes something
    citing = np.repeat(works, REFERENCES_PER_WORK)
    cited = references(citing)
    links = np.column_stack([np.repeat(teams, REFERENCES_PER_WORK, axis=0).ravel(), np.repeat(cited, TEAM_SIZE)])

    listed = rng.permutation(np.column_stack([citing, cited]))[: size.citations // 3]
    others = rng.integers(size.papers, size=size.citations - len(listed))
    citations = np.vstack([listed, np.column_stack([others, references(others)])])
    coauthors = rng.permutation(np.vstack([teams[:, :2], teams[:, 1:]]))[: size.coauthors]

    waves = np.round(size.papers / TOPIC_WIDTH * rng.lognormal(-3, 1, size.dim))
    vectors = rng.standard_normal((size.papers, size.dim), dtype=np.float32)
    for column, (wave, phase) in enumerate(zip(waves, rng.random(size.dim), strict=True)):
        vectors[:, column] += np.cos(2 * np.pi * (wave * np.arange(size.papers) / size.papers + phase))

    # Shuffled, so that an id gives nothing away.
    author_id, paper_id = rng.permutation(size.authors), rng.permutation(size.papers)
    links = rng.permutation(np.column_stack([author_id[links[:, 0]], paper_id[links[:, 1]]]))
    negatives = draw_non_links(
        links, np.arange(size.authors), np.arange(size.papers), size.test_rows - n_positives, rng
    )
    order = rng.permutation(size.test_rows)
    return World(
        train=links[: size.train_rows],
        test=np.vstack([links[size.train_rows :][:n_positives], negatives])[order],
        test_labels=(order < n_positives).astype(np.int8),
        coauthors=author_id[coauthors],
        citations=paper_id[citations],
        vectors=vectors[np.argsort(paper_id)],
    )


def write_demo(folder: Path) -> None:
    """Write the graph that a run uses when there is no data."""
    write_world(generate(Size()), folder)


def write_world(world: World, folder: Path) -> None:
    """Write the competition's five files. The test labels are left out."""
    for role in ("train", "test", "coauthors", "citations"):
        with atomic_write(folder / getattr(Files(), role).name) as file:
            pd.DataFrame(getattr(world, role)).to_csv(file, sep=" ", header=False, index=False)
    with atomic_write(folder / "feature.npy") as file:
        np.save(file, world.vectors)
