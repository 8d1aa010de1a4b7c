"""Give every work and author an id, and turn each reference into the id of a work."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from linkstack.common.digests import mixed
from linkstack.library.incremental.groups import Groups, firsts_of, neighbours, related, sharing
from linkstack.library.incremental.memo import Memo
from linkstack.library.incremental.rows import Rows
from linkstack.library.incremental.workers import Workers
from linkstack.library.matching.identifying import identify
from linkstack.library.matching.match_keys import MatchKeys
from linkstack.library.matching.outlines import Match, Outline, Wording, matches_of, outline_of, wording_of
from linkstack.library.matching.references import may_be_related
from linkstack.library.matching.versions import first_versions
from linkstack.library.stored_works import StoredWork, digests_of_works
from linkstack.library.works import Work

REACH = 15  # how many descriptions each is compared with, where a great many share a key


class Resolved(NamedTuple):
    """*Papers* are the works, and then those that only references name. They go by their places."""

    works: Rows  # of `Outline`
    ids: Rows  # of the papers
    listed: np.ndarray  # those that papers.csv lists, since more than an id is known of them
    listings: Rows  # of `Listing`, for each of those
    first_versions: np.ndarray  # and the first paper that each is a version of, or itself
    citations: np.ndarray  # rows of a work and a paper that it cites, each once
    wordings: Rows  # of the references, without any markup
    targets: np.ndarray  # the paper that each names, or -1 if it says too little
    vague: int  # how many references do
    authors: Rows  # the id of each author of each work

    @property
    def papers(self) -> list[str]:
        """The works' ids."""
        return self.ids[np.arange(len(self.works))].tolist()

    def aliases(self) -> dict[str, str]:
        """The id that each wording of a reference leads to, and each id of a work."""
        owners, ids = self.works["ids"].flattened()
        is_found = self.targets >= 0
        targets = self.ids.numpy()[np.append(self.targets[is_found], owners)].tolist()
        return dict(zip((self.wordings[is_found] + ids).tolist(), targets, strict=True))


class _Related(NamedTuple):
    holds: bool


class _Cited(NamedTuple):
    """What some wordings name."""

    targets: np.ndarray  # papers, or -1
    rows: Rows  # of `CitedWork`, for the papers beyond the works
    digests: np.ndarray  # of those
    work: Callable[[int], Work]  # one of those, by its place among them


def reference_workers() -> Workers:
    """Those that take references apart."""
    return Workers(Wording, wording_of, "references")


def resolve(works: Sequence[StoredWork], memo: Memo, workers: Workers | None = None) -> Resolved:
    """Match each reference to one of the `works`, or else to the other references that name the same work.

    Give `reference_workers` if they have been told what to expect.
    """
    count, digests = len(works), digests_of_works(works)
    outlines = memo.rows(Outline, digests, lambda places: (outline_of(works[place].work) for place in places))
    papers, taken = _ids_of_works(outlines)
    citing, mentions = outlines["reference_digests"].flattened()
    numbers, firsts = firsts_of(mentions.numpy())
    texts, uses = outlines["references"].flattened()[1][firsts], np.bincount(numbers)

    targets = _by_ids(texts, outlines, papers)
    ids_given, others = np.flatnonzero(targets >= 0), np.flatnonzero(targets < 0)
    other_digests, other_texts = mentions.numpy()[firsts[others]], texts[others]
    with (workers := workers or reference_workers()):
        wordings = memo.rows(Wording, other_digests, lambda places: workers.rows(other_texts[places]))
    cited = _cited(outlines, other_texts, wordings, np.append(digests, other_digests), uses[others], memo)
    targets[others] = cited.targets
    ids = papers + _distinct(cited.rows["id"], papers, taken)

    citations = np.column_stack([citing, targets[numbers]])
    citations = citations[(citations[:, 1] >= 0) & (citations[:, 1] != citing)]
    citations = citations[firsts_of(citations[:, 0] * len(ids) + citations[:, 1])[1]]

    in_words = np.flatnonzero(cited.rows["is_in_words"].numpy())
    listed = np.append(np.arange(count), count + in_words)
    listings = outlines["listing"] + cited.rows["listing"][in_words]

    def work_at(place: int) -> Work:
        return works[place].work if place < count else cited.work(in_words[place - count])

    versions = first_versions(listings["clues"], np.append(digests, cited.digests[in_words]), work_at, count, memo)
    plain = Rows(pc.if_else(pc.equal(wordings["plain"].array, ""), other_texts.array, wordings["plain"].array))
    return Resolved(
        works=outlines,
        ids=ids,
        listed=listed,
        listings=listings,
        first_versions=listed[versions],
        citations=citations,
        wordings=texts[ids_given] + plain,
        targets=targets[np.append(ids_given, others)],
        vague=int(uses[targets < 0].sum()),
        authors=identify(works, outlines["authors"], citations, ids, memo),
    )


def _ids_of_works(outlines: Rows) -> tuple[Rows, Counter[str]]:
    taken, wishes = Counter[str](), zip(outlines["id"].tolist(), outlines["spare_id"].tolist(), strict=True)
    return Rows.of(str, [_unused(spare if id in taken else id, taken) for id, spare in wishes]), taken


def _by_ids(texts: Rows, outlines: Rows, papers: Rows) -> np.ndarray:
    """The last work that has each text as an id, or -1."""
    owners, ids = outlines["ids"].flattened()
    owners = np.append(owners, np.arange(len(papers)))
    last_first = np.argsort(-owners)
    return np.append(owners[last_first], -1)[texts.places_in((ids + papers)[last_first])]


def _cited(outlines: Rows, texts: Rows, wordings: Rows, digests: np.ndarray, uses: np.ndarray, memo: Memo) -> _Cited:
    """The items here are the works, and then the wordings. Most wordings have nothing to do with any other item."""
    count, described = len(outlines), outlines["description"] + wordings["description"]
    groups, items = _groups(described, digests, count, memo), np.arange(len(described))
    digests = mixed(digests, np.append(np.zeros(count, np.int64), uses))

    @cache
    def matches(*members: int) -> list[tuple[Match, Work | None]]:
        records = [MatchKeys.unpacked(described["keys"].at(member)) for member in members if member < count]
        return matches_of(records, {texts.at(at - count): int(uses[at - count]) for at in members[len(records) :]})

    together = items[groups.has_others]
    found = groups.solved(memo, Match, digests, together, lambda members: (match for match, _ in matches(*members)))
    leads_to = np.where(np.append(np.ones(count, bool), wordings["alone"]["id"].are_filled()), items, -1)
    ranks = found["target"].numpy()
    leads_to[together] = np.where(ranks < 0, -1, groups.at_ranks(together, ranks))
    is_stray, rows = np.zeros(len(items), bool), items - count
    is_stray[together], rows[together] = found["is_stray"].numpy(), len(wordings) + np.arange(len(together))

    firsts = np.flatnonzero(leads_to[count:] == items[count:])
    firsts = firsts[pc.sort_indices(texts[firsts].array).to_numpy()]
    firsts = (
        count + firsts[np.lexsort([-uses[firsts], wordings["says_least"].numpy()[firsts], is_stray[count + firsts]])]
    )
    papers = np.append(items, -1)
    papers[firsts] = count + np.arange(len(firsts))

    def work(place: int) -> Work:
        return matches(*groups.members(firsts[place]))[groups.ranks[firsts[place]]][1] or Work()

    cited = (wordings["alone"] + found["cited"])[rows[firsts]]
    return _Cited(papers[leads_to[count:]], cited, groups.digests(digests)[firsts], work)


def _groups(described: Rows, digests: np.ndarray, works: int, memo: Memo) -> Groups:
    """Of the descriptions that may be of one work. So many `works` come first, which are known to be distinct."""
    dois, keys = described["doi"].numpy(), described["keys"]
    by_place, by_others = (neighbours(*described[kind].flattened(), keys, REACH) for kind in ("places", "others"))
    # Two DOIs are one work's only if one is a slip or a stray, and then the volume and the page agree.
    by_place = by_place[np.not_equal(*dois[by_place.T]) | (dois[by_place[:, 0]] == 0)]
    pairs = np.concatenate([by_place, by_others[np.minimum(*dois[by_others.T]) == 0]])

    def judge(pairs: np.ndarray) -> Iterator[bool]:
        items, places = np.unique(pairs.ravel(), return_inverse=True)
        unpacked = list(map(MatchKeys.unpacked, keys[items].tolist()))
        return map(may_be_related, *(map(unpacked.__getitem__, ends.tolist()) for ends in places.reshape(-1, 2).T))

    by_doi = sharing(np.flatnonzero(dois), described["doi"][dois != 0])
    links = related(memo, _Related, digests, pairs[np.maximum(*pairs.T) >= works], judge)
    return Groups.linked_by(len(described), by_doi, links)


def _distinct(wished: Rows, papers: Rows, taken: Counter[str]) -> Rows:
    """The ids of the cited works, of which hardly any is `taken`."""
    is_repeated = pd.Series(pd.arrays.ArrowExtensionArray((wished + papers).array)).duplicated(keep=False)
    may_clash = is_repeated.to_numpy()[: len(wished)] | pc.match_substring(wished.array, "+").to_numpy(False)
    return wished.replaced(may_clash, lambda id: _unused(id, taken))


def _unused(paper: str, taken: Counter[str]) -> str:
    """With `+`, `+2` and so on, since thousands of abstracts may bear one DOI."""
    free = paper
    while free in taken:
        free = f"{paper}+{taken[paper] if taken[paper] > 1 else ''}"
        taken[paper] += 1
    taken[free] = 1
    return free
