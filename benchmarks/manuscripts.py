"""Hide each citation of some manuscripts in turn, and see whether it comes back, and at a paragraph that cited it.

    python benchmarks/manuscripts.py EXPORT NEW_FOLDER MANUSCRIPT...

Each manuscript gets a collection without its own record, and without the works that are later than all that it cites.
The peer is scikit-learn's TF-IDF, between the whole text or a paragraph and each paper's title and abstract.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from linkstack import api
from linkstack.library.cleaning import squashed
from linkstack.library.collection.drafts import checked
from linkstack.library.collection.reading_lists import answer
from linkstack.library.collection.records import import_records
from linkstack.library.collection.saved import Draft, SavedQuery
from linkstack.library.formats.reading import Reading
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.manuscripts.manuscript import Manuscript
from linkstack.library.manuscripts.reading import read_manuscript

K = 20


def collection_before(manuscript: Manuscript, export: Path, folder: Path) -> api.Collection:
    latest = max(entry.year for key, entry in manuscript.entries.items() if key in manuscript.cited_keys)
    earlier = (work for work in Reading().works([export]) if work.year <= latest)
    import_records(folder, [work for work in earlier if squashed(work.title) != squashed(manuscript.title)], False)
    return api.open_collection(folder)


def without(draft: Draft, manuscript: Manuscript, key: str) -> Draft:
    """The entry goes from the bibliography too."""
    paragraphs = [each._replace(keys=[one for one in each.keys if one != key]) for each in manuscript.paragraphs]
    entries = {one: entry for one, entry in manuscript.entries.items() if one != key}
    cited = [entry for entry in draft.cited if entry != manuscript.entries[key]]
    return draft.model_copy(
        update={"cited": cited, "manuscript": replace(manuscript, paragraphs=paragraphs, entries=entries)}
    )


def trials(path: Path, export: Path, folder: Path) -> list[dict[str, object]]:
    manuscript = read_manuscript(path)
    collection = collection_before(manuscript, export, folder)
    catalogue, corpus, draft = collection.catalogue, collection.models.corpus("drafts"), Draft.read(path, None, folder)
    keys = [key for key in manuscript.cited_keys if key in manuscript.entries]
    ids = dict(zip(keys, catalogue.known_ids(manuscript.entries[key] for key in keys), strict=True))
    works = [work for work in map(catalogue.work, sorted(catalogue.every_id)) if work.title]
    titled, body = [work.ids["paper"] for work in works], manuscript.prose
    words = TfidfVectorizer(stop_words="english", ngram_range=(1, 2), sublinear_tf=True)
    papers = words.fit_transform(f"{work.title}. {work.abstract}" for work in works)
    whole = " ".join([manuscript.title, *(each.text for each in manuscript.paragraphs)])
    by_words = [titled[n] for n in np.argsort(-(papers @ words.transform([whole]).T).toarray().ravel())]
    paragraphs = words.transform(f"{each.section}. {each.text}" for each in body)

    rows = []
    for key, paper in ((key, paper) for key, paper in ids.items() if paper):
        hidden, right = without(draft, manuscript, key), [key in each.keys for each in body]
        listed = answer(collection, catalogue, SavedQuery.asking([], None, [], hidden)).listed
        alone = ReadingList("", "", [Entry(catalogue.work(paper), 0, "")], [])
        place = checked(hidden, alone, catalogue, corpus)[0].entries[0].where.partition(", in ")[0]
        is_back = paper in [entry.paper for entry in (*listed.entries, *listed.untitled)]
        is_placed = place in [f"{each.start.file.name}:{each.start.number}" for each in body if key in each.keys]
        row = {"known": "with its text" if paper in titled else "by its DOI alone", "manuscript": path.parent.name}
        row |= {"back": is_back, "placed": is_placed, "both": is_back and is_placed}
        if paper in titled:
            cited = set(ids.values()) - {paper}
            is_back = paper in [one for one in by_words if one not in cited][:K]
            is_placed = right[(paragraphs @ papers[titled.index(paper)].T).toarray().argmax()]
            row |= {"TF-IDF: back": is_back, "TF-IDF: placed": is_placed, "TF-IDF: both": is_back and is_placed}
        rows.append(row | {"placed by chance": np.mean(right), "citations": 1})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manuscripts", type=Path, nargs="+")
    args = parser.parse_args()
    rows = [row for n, path in enumerate(args.manuscripts) for row in trials(path, args.export, args.folder / str(n))]
    print(pd.DataFrame(rows).groupby(["known", "manuscript"]).sum().reset_index().to_markdown(index=False))


if __name__ == "__main__":
    main()
