"""Why a query gets no list or a short one, and what to do about it."""

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from linkstack.common.read.text import tokens
from linkstack.common.wording import abridged, counted
from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.saved import SavedQuery
from linkstack.library.matching.namesakes import names_near, people_called
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.out_of_domain import FEW_WORDS

MOST_NAMED = 3


def nothing_fits(saved: SavedQuery, catalogue: Catalogue, corpus: Corpus) -> str:
    """The message for a query on which the collection has nothing."""
    words, advice = _words_of(saved), on_unknown_words(saved, corpus)
    if 0 < len(tokens(words)) <= FEW_WORDS and (people := people_called(words, catalogue.names)):
        names = abridged(sorted({catalogue.names[id] for id in people}), MOST_NAMED, "; ")
        advice = [f"It is the name of an author, though: {names}. Give it as the author."]
    elif 1 < len(tokens(words)) <= FEW_WORDS and (near := names_near(words, catalogue.names, least=90)):
        advice = [f"If you mean {' or '.join(dict.fromkeys(near))}, give that as the author."]
    elif not any(each.endswith("?") for each in advice):
        common = [word for word, _ in corpus.title_words.most_common(200) if len(word) > 6][:5]
        topics = f" Its titles often say {', '.join(common)}." if common else ""
        advice.append(f"Try other words, or a paper that the collection has.{topics}")
    return " ".join([f"nothing in {catalogue.folder} fits what you gave.", *advice])


def on_unknown_words(saved: SavedQuery, corpus: Corpus) -> list[str]:
    """Among a few words, one that no paper has is most likely a slip."""
    words = tokens(_words_of(saved))
    if len(words) > FEW_WORDS or not (unknown := sorted(corpus.unknown_words(" ".join(words)))):
        return []
    meant = [_nearest(word, corpus) if word in unknown else word for word in words]
    query = f" Did you mean “{' '.join(meant)}”?" if set(unknown).isdisjoint(meant) else ""
    return [f"No paper has the word {' or '.join(f'“{word}”' for word in unknown)}.{query}"]


def why_short(saved: SavedQuery, count: int) -> str:
    """The sentence under a list of `count` papers, if more were asked for."""
    if count >= saved.filters.k:
        return ""
    dates = "lie outside your dates, " if saved.filters.since or saved.filters.before else ""
    far = "no more like your topic than most" if saved.query.only_similar else "not linked to what you gave"
    fitting = f"Only {counted(count, 'paper fits', 'papers fit')}. The others" if count else "No paper fits. All"
    return f"{fitting} {dates}are yours or marked, or are {far}."


def _words_of(saved: SavedQuery) -> str:
    typed = (work.title for work in saved.like if not (work.ids or work.doi or work.authors))
    return " ".join([saved.query.title, saved.query.abstract, *typed]).strip()


def _nearest(word: str, corpus: Corpus) -> str:
    """The commonest of the nearest words of titles, or else the word itself."""
    slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
    near = process.extract(word, [*corpus.title_words], scorer=DamerauLevenshtein.distance, score_cutoff=slips)
    return min(near, key=lambda one: (one[1], -corpus.title_words[one[0]]))[0] if near else word
