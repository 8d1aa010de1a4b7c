"""Move what format 2 stored for a collection into the collection.

It kept the models and the saved queries in the `cached_scores/` of a working folder, under the collection's name.
Another collection may have had that name too, so only what fits this one's content is taken.
"""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from linkstack.bibliography.catalogue import Catalogue
from linkstack.collection.database import database, fact, note_arrivals, set_fact
from linkstack.collection.history import History, is_related
from linkstack.collection.models import TRAINED, Models
from linkstack.collection.saved import Library, Place, SavedQuery
from linkstack.collection.settings import CONFIG
from linkstack.core.errors import InputError
from linkstack.core.read.configs import read_yaml
from linkstack.core.store.files import load_record
from linkstack.core.store.transactions import is_read_only
from linkstack.core.workflow.sources import own_source_hash
from linkstack.papers.recommend.query import Query, task_of
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.saved_models import RERANKERS
from linkstack.papers.recommend.settings import Filters


def adopt_earlier_state(folder: Path, here: Path | None) -> None:
    """From the working folder `here`, or else from the folder above the collection. The old files stay."""
    if not folder.is_dir() or is_read_only(folder):
        return
    for project in filter(None, [here, folder.absolute().parent]):
        config: Any = (
            (project / "cached_scores").is_dir() and (project / CONFIG).exists() and read_yaml(project / CONFIG)
        )
        name = config.get("name") if isinstance(config, dict) else None
        home = project / "cached_scores" / str(name or folder.absolute().name)
        if not (home / "asked").is_dir():
            continue
        with database(folder) as connection:
            if fact(connection, "origin") or fact(connection, "adopted"):
                return
            adopted = _adopt_queries(connection, folder, project, home)
            if not (folder / TRAINED).exists():
                with suppress(InputError):  # they can be trained again
                    adopted |= _adopt_models(folder, project, home, config or {})
            if adopted:
                set_fact(connection, "adopted", "yes")


def _adopt_queries(connection: sqlite3.Connection, folder: Path, project: Path, home: Path) -> bool:
    def library(name: str) -> Library:
        with suppress(InputError):
            return Library.read(project / name, folder)
        return Library(place=Place.of(project / name, folder), entries=[])

    papers = Catalogue(folder).every_id()
    records = map(load_record, sorted((home / "asked").glob("*.json"), key=lambda path: path.stat().st_mtime_ns))
    own = [record for record in records if is_related(record["papers"], papers)]
    history = History(connection, folder, "")
    # It called any paper new that a list had lacked, and those keep their mark.
    note_arrivals(connection, (id for one in own for id in one["papers"] if id not in (one["earlier"] or [id])))
    for record in own:
        old = record["question"]
        parts = {key: old[key] for key in ("authors", "title", "abstract")}
        saved = SavedQuery(
            query=Query(task=task_of(**parts, has_library=bool(old["library"])), **parts),
            filters=Filters(k=old["k"], since=old["since"], before=old["before"]),
            library=old["library"] and library(old["library"]),
            exclude=list(map(library, old["exclude"])),
        )
        history.store(saved.key, saved, record["data"], record["papers"], record["earlier"])
        for name, mark in record["files"].items():
            history.note_output(saved.key, project / name, record["data"], [mark])
    return bool(own)


def _adopt_models(folder: Path, project: Path, home: Path, config: dict[str, Any]) -> bool:
    """Those that format 2 would have served, if they are also what the settings ask for."""
    models = Models(folder, project, follow_here=True)
    plan = models.plan
    expected = plan.inputs_checksum(), json.dumps([config, plan.folder_settings], default=str)
    for path in sorted(home.glob(f"seed{plan.settings.seed}/*/trained.json")):
        stamp, work = load_record(path), path.parent
        if (stamp["inputs"], stamp["settings"]) == expected and all(_fits(work, task, models) for task in RERANKERS):
            learned_from_these = not (work.parent / "updated").exists()
            models.publish(work, inputs=stamp["inputs"] if learned_from_these else "")
            return True
    return False


def _fits(work: Path, task: Any, models: Models) -> bool:
    reranker, lister = Reranker.load(work / RERANKERS[task]), models.plan.lineup.listers[task]
    stored = [reranker.recipe.to_record() | {"weights": {}}, reranker.stacker.stacker.reference()]
    is_unedited = all(own_source_hash(module) == digest for module, digest in reranker.origin.code.items())
    return (
        stored == [lister.recipe.to_record(), lister.stacker.reference()] and is_unedited and reranker.origin.fits(work)
    )
