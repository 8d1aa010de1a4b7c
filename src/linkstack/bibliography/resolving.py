"""Give every work its id, and turn each reference into the id of a work."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from linkstack.bibliography.citations import Citation, parse_citation
from linkstack.bibliography.cleaning import DOI, ONLY_A_DOI, doi_in, plain
from linkstack.bibliography.matching import Index, Traits
from linkstack.bibliography.works import Person, Work

LONGEST_ID = 100
NOTHING = Traits.of(Citation())


class Cited(NamedTuple):
    """A work that is known only as a reference."""

    paper: str
    reference: str  # its commonest wording, or nothing if it was given by an id

    def as_work(self) -> Work:
        """What the wording tells of it. Without a title, the whole wording stands in for one."""
        cited = parse_citation(self.reference) if self.reference else Citation()
        return Work(
            doi=cited.doi or (doi_in(self.paper) if ONLY_A_DOI.fullmatch(self.paper) else ""),
            date=str(cited.year or ""),
            title=plain(cited.titles[0] if cited.titles else self.reference.partition(", DOI ")[0]),
            authors=[Person(cited.author)] if cited.author else [],
            venue=cited.venue,
            volume=cited.volume,
            page=cited.page,
        )


class Resolved(NamedTuple):
    """The works' ids, the id behind each wording of a reference, and the works that only references name."""

    papers: list[str]
    targets: dict[str, str]  # a reference that says too little has none
    cited: list[Cited]

    def references_of(self, number: int, work: Work) -> list[str]:
        """The ids of the works that one cites, each once."""
        found = (self.targets.get(reference) for reference in work.references)
        return [paper for paper in dict.fromkeys(found) if paper and paper != self.papers[number]]


def resolve(works: Sequence[Work]) -> Resolved:
    """Match each reference to one of the `works`, or else to the other references that name the same work."""
    index, papers, taken = Index(), [], set[str]()
    for work in works:
        index.add(traits := Traits.of_work(work))
        paper = work.ids.get("paper") or work.ids.get("openalex") or work.doi or next(iter(work.ids.values()), "")
        papers.append(paper := _unused(paper or _made_up_id(traits), taken))
    by_id = {id: paper for work, paper in zip(works, papers, strict=True) for id in (*work.ids.values(), paper)}

    resolved, others, other_papers = Resolved(papers, {}, []), Index(), list[str]()
    counts = Counter(reference for work in works for reference in work.references)
    # The first wording of a work stands for it, so those with a DOI go first, and then the commonest.
    for reference in sorted(counts, key=lambda text: (not DOI.search(text), " " not in text, -counts[text], text)):
        if reference in by_id:
            resolved.targets[reference] = by_id[reference]
            continue
        # A DOI that was copied from a PDF may have a space in it.
        text = reference.replace(" ", "") if reference.startswith("10.") and "," not in reference else reference
        is_id = bool(ONLY_A_DOI.fullmatch(text)) or (" " not in text and len(text) <= LONGEST_ID)
        traits = NOTHING._replace(doi=doi_in(text)) if is_id else Traits.of(parse_citation(text := plain(text)))
        if (number := index.find(traits)) is not None:
            resolved.targets[reference] = papers[number]
        elif (number := others.find(traits)) is not None:
            resolved.targets[reference] = other_papers[number]
        elif is_id or _says_enough(traits):
            others.add(traits)
            paper = _unused(traits.doi or (text if is_id else _made_up_id(traits)), taken)
            other_papers.append(paper)
            resolved.cited.append(Cited(paper, "" if is_id else text))
            resolved.targets[reference] = paper
    return resolved


def _says_enough(traits: Traits) -> bool:
    """`[Anonymous], 2005, THESIS` and `[No title captured]` would become hubs."""
    title = (*traits.titles, traits.venue)[0]
    return "notitlecaptured" not in title and bool(traits.doi or traits.family or traits.page or len(title) > 12)


def _made_up_id(traits: Traits) -> str:
    """Short, since every link repeats it, and the same at every import."""
    described = (*traits.titles, traits.venue)[0], traits.initial, traits.volume, traits.page
    mark = xxhash.xxh32_hexdigest("|".join(described).encode())[:6]
    return f"{traits.family[:10] or 'anon'}{traits.year or ''}-{mark}"


def _unused(paper: str, taken: set[str]) -> str:
    while paper in taken:
        paper += "+"
    taken.add(paper)
    return paper
