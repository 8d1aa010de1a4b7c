"""Find the references that carry a DOI which is not their work's.

An index adds DOIs to references by machine, and gives a few mentions of a book that of a review, of a chapter or of
something else. One such mention would name the book for all the others. Yet many mentions of an article lack its true
DOI, so a small share alone condemns a DOI only where the mentions give no volume or page, as those of a book do not.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from linkstack.bibliography.evidence import ENOUGH, evidence
from linkstack.bibliography.traits import Traits

OUTVOTED = 2  # a DOI is given by few if over this many times as many mentions go without it
MOST_COMPARED = 30  # wordings with one author and year


def stray_dois(wordings: Mapping[str, Traits], counts: Mapping[str, int], records: Sequence[Traits]) -> set[str]:
    """The wordings whose DOIs are to be ignored. `counts` says how many works use each."""
    without_doi: dict[object, list[str]] = defaultdict(list)
    with_doi: dict[str, list[str]] = defaultdict(list)
    uses = Counter[tuple[str, object]]()
    for text, traits in wordings.items():
        if traits.doi and (traits.family or traits.venue or traits.titles):
            with_doi[traits.doi].append(text)
            uses[traits.doi, _block(traits)] += counts[text]
        elif not traits.doi:
            without_doi[_block(traits)].append(text)
    for texts in without_doi.values():
        texts[:] = sorted(texts, key=lambda text: (-counts[text], text))[:MOST_COMPARED]

    strays, owners = _outvoted_by_another(wordings, counts), {record.doi: record for record in records}
    for doi, texts in with_doi.items():
        rare = []
        for text in texts:
            others = without_doi.get(block := _block(wordings[text]), ())
            if sum(counts[other] for other in others) <= (most := OUTVOTED * uses[doi, block]):
                continue
            fitting = [other for other in others if _fit(wordings[other], wordings[text]) >= ENOUGH]
            if (silent := sum(counts[other] for other in fitting)) > most:
                placed = sum(counts[other] for other in fitting if wordings[other].volume or wordings[other].page)
                rare.append(text) if 2 * placed >= silent else strays.add(text)
        # That of an article is stray only if it is also given to something that is clearly another work.
        claimants = [owners[doi]] if doi in owners else [wordings[text] for text in texts if text not in strays]
        strays.update(text for text in rare if any(_fit(wordings[text], other) < 0 for other in claimants))
    return {text for text in strays if not _is_that_record(wordings[text], owners)}


def _outvoted_by_another(wordings: Mapping[str, Traits], counts: Mapping[str, int]) -> set[str]:
    """Those with a rare DOI for an article that the others give another."""
    placed = {
        text: (traits.family, traits.initial, traits.year, traits.titles[:1], traits.volume, traits.page)
        for text, traits in wordings.items()
        if traits.doi and traits.family and traits.volume and traits.page not in ("", "1")
    }
    uses, most = Counter[tuple[str, object]](), dict[object, int]()
    for text, place in placed.items():
        uses[key := (wordings[text].doi, place)] += counts[text]
        most[place] = max(most.get(place, 0), uses[key])
    return {text for text, place in placed.items() if most[place] > OUTVOTED * uses[wordings[text].doi, place]}


def _is_that_record(cited: Traits, by_doi: Mapping[str, Traits]) -> bool:
    return cited.doi in by_doi and _fit(cited, by_doi[cited.doi]) >= ENOUGH


def _block(traits: Traits) -> tuple[str, int]:
    return traits.family[-4:] or traits.venue, traits.year


def _fit(one: Traits, other: Traits) -> int:
    return evidence(one._replace(doi=""), other)
