"""Where a fetch meets the collection: what it needs to know beforehand, and how its works join those that are there."""

from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.cleaning import doi_in, squashed
from linkstack.bibliography.folder import pairs_in, read_folder
from linkstack.bibliography.works import Work
from linkstack.collection.database import database, fact
from linkstack.collection.records import takes_updates
from linkstack.collection.saved import History
from linkstack.fetching.asking import HOME, id_of
from linkstack.fetching.jobs import Job, Memory, Request

MEMORY = "fetching"  # the name of the fact
MOST_CITED, TELLING_TITLE = 300, 25


def job_for(folder: Path, request: Request) -> Job:
    """As the collection is now, if there is one."""
    job = Job(request=request, today=date.today().isoformat(), memory=Memory())
    if not takes_updates(folder):
        return job
    with database(folder) as connection:
        works, catalogue, history = list(read_folder(folder)), Catalogue(folder), History(connection, folder, "")
        job.memory = Memory.model_validate_json(fact(connection, MEMORY) or "{}")
        job.own = {key: work.ids["paper"] for work in works for key in _keys(work)}
        job.has_openalex_people = any(person.id.startswith(HOME) for work in works for person in work.authors)
        job.wanted = [(paper, int(count)) for paper, count in pairs_in(folder / "wanted.csv") if count.isdecimal()]
        job.wanted_by_doi = {
            doi: paper for paper, _ in job.wanted if paper.startswith("10.") and (doi := doi_in(paper))
        }
        if not job.memory.horizon:
            job.memory.horizon = min(max((work.date for work in works), default=""), job.today)
        if not job.memory.starts:
            cited = Counter(paper for _, paper in pairs_in(folder / "paper_file_ann.txt"))
            job.to_watch = sorted((work.ids["paper"] for work in works), key=lambda paper: -cited[paper])[:MOST_CITED]
        for saved in history.names().values():
            liked = [mark.work for mark in history.marks(saved) if mark.verdict == "yes"]
            given = catalogue.known_ids([*(saved.library.entries if saved.library else ()), *saved.like, *liked])
            own = (paper for author in saved.query.authors for paper in catalogue.written_by.get(author, ()))
            job.to_watch += [*history.papers(saved.key), *filter(None, given), *own]
    return job


def paper_in(job: Job, work: Work) -> str:
    """The work's id in the collection, if that has a record of it."""
    return next((job.own[key] for key in _keys(work) if key in job.own), "")


def fitted_to(job: Job, works: list[Work]) -> list[Work]:
    """The records to add. No id changes, and a work that is there already gains only its id at OpenAlex."""
    records = []
    for work in works:
        if id_of(work) in job.own:
            continue
        if paper := paper_in(job, work):
            alias = Work(doi=work.doi) if work.doi in job.own else Work(title=work.title, date=work.date[:4])
            records.append(replace(alias, ids={"paper": paper} | work.ids))
            continue
        ids = {"paper": job.wanted_by_doi[work.doi]} | work.ids if work.doi in job.wanted_by_doi else work.ids
        # Beside people who are told apart by their names, an id would make a second person of the same.
        people = work.authors if job.has_openalex_people else [person._replace(id="") for person in work.authors]
        records.append(replace(work, ids=ids, authors=people))
    return records


def _keys(work: Work) -> list[str]:
    title = squashed(work.title)
    by_title = f"{work.year} {title}" if len(title) >= TELLING_TITLE else ""
    return list(filter(None, [*(id for id in work.ids.values() if id.startswith(HOME)), work.doi, by_title]))
