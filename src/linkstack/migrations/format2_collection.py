"""Move what format 2 stored for a collection into the collection.

It kept the models and the saved queries in the `cached_scores/` of a working folder, under the collection's name.
Another collection may have had that name too, so only what fits this one's content is taken.
"""

import json
import logging
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from linkstack.common.components.sources import own_source_hash
from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.store.files import load_record
from linkstack.common.store.transactions import is_read_only
from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.database import fact, note_arrivals, set_facts
from linkstack.library.collection.history import History, Lists, as_stored, is_related
from linkstack.library.collection.models import TRAINED, Models
from linkstack.library.collection.opening import database
from linkstack.library.collection.outputs import Outputs
from linkstack.library.collection.places import Place
from linkstack.library.collection.saved import Library, SavedQuery
from linkstack.library.collection.settings import CONFIG
from linkstack.recommend.query import Query, task_of
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.saved_models import RERANKERS
from linkstack.recommend.settings import Filters
from linkstack.workflow.folder_settings import keys_that_reach_outside

log = logging.getLogger(__name__)


def adopt_earlier_state(folder: Path, here: Path | None) -> None:
    """From the working folder `here`, or else from the folder above the collection. The old files stay.

    The latter may have come from someone else along with the collection, so it can name no code and no file to read.
    """
    if not folder.is_dir() or is_read_only(folder):
        return
    own = here if here and not here.resolve().is_relative_to(folder.resolve()) else None
    for project in filter(None, [own, folder.absolute().parent]):
        config: Any = (
            (project / "cached_scores").is_dir() and (project / CONFIG).exists() and read_yaml(project / CONFIG)
        )
        config = config if isinstance(config, dict) else {}
        home = project / "cached_scores" / str(config.get("name") or folder.absolute().name)
        if not (home / "asked").is_dir():
            continue
        with database(folder) as connection:
            if fact(connection, "origin") or fact(connection, "adopted"):
                return
            if project is own and (names := _adopt_queries(connection, folder, project, home)):
                log.warning(f"Its earlier queries are now saved in {folder} as {', '.join(names)}.")
                set_facts(connection, {"adopted": "yes"})
            is_trusted = project is own or not any(keys_that_reach_outside(config))
            if is_trusted and not (folder / TRAINED).exists():
                with suppress(InputError):  # they can be trained again
                    _adopt_models(folder, project, home, config)


def _adopt_queries(connection: sqlite3.Connection, folder: Path, project: Path, home: Path) -> list[str]:
    """Format 2 saved every query, and had no names. Return those that they get, from their files or their order."""

    def library(name: str, to_exclude: bool = False) -> Library:
        with suppress(InputError):
            return Library.read(project / name, folder, to_exclude)
        return Library(place=Place.of(project / name, folder), entries=[])

    papers, names = Catalogue(folder).every_id, list[str]()
    records = map(load_record, sorted((home / "asked").glob("*.json"), key=lambda path: path.stat().st_mtime_ns))
    own = [record for record in records if is_related(record["papers"], papers)]
    # It called any paper new that a list had lacked, and those keep their mark.
    note_arrivals(connection, (id for one in own for id in one["papers"] if id not in (one["earlier"] or [id])))
    for record in own:
        old, history = record["question"], History(connection, folder, record["data"])
        parts = {key: old[key] for key in ("authors", "title", "abstract")}
        unnamed = SavedQuery(
            query=Query(task=task_of(**parts, has_library=bool(old["library"])), **parts),
            filters=Filters(k=old["k"], since=old["since"], before=old["before"]),
            library=old["library"] and library(old["library"]),
            exclude=[library(name, to_exclude=True) for name in old["exclude"]],
        )
        names.append(history.free_name(next((Path(name).stem for name in record["files"]), "query")))
        history.keep(saved := unnamed.model_copy(update={"name": names[-1]}))
        for key in (saved.key, unnamed.key):  # its command line, if repeated, shows what is new as it did
            last, earlier = (ids and as_stored(key, ids) for ids in (record["papers"], record["earlier"]))
            history.store(key, Lists(last, earlier, shown=[]), arrivals_before=0)
        for name, mark in record["files"].items():
            Outputs(connection, folder).note_list(project / name, mark)
    return names


def _adopt_models(folder: Path, project: Path, home: Path, config: dict[str, Any]) -> None:
    """Those that format 2 would have served, if they are also what the settings ask for."""
    models = Models(folder, project, follow_here=True)
    data = models.data
    expected = data.inputs_checksum(), json.dumps([config, data.folder_settings], default=str)
    for path in sorted(home.glob(f"seed{data.settings.seed}/*/trained.json")):
        stamp, work = load_record(path), path.parent
        if (stamp["inputs"], stamp["settings"]) == expected and all(_fits(work, task, models) for task in RERANKERS):
            learned_from_these = not (work.parent / "updated").exists()
            models.publish(work, models.made_with(), stamp["inputs"] if learned_from_these else "")
            return


def _fits(work: Path, task: Any, models: Models) -> bool:
    reranker, list_pipeline = (
        Reranker.load(work / RERANKERS[task], in_a_run=False),
        models.plan.pipeline.list_pipelines[task],
    )
    stored = [reranker.config.to_record() | {"weights": {}}, reranker.stacker.stacker.reference()]
    is_unedited = all(own_source_hash(module) == digest for module, digest in reranker.origin.code.items())
    return (
        stored == [list_pipeline.config.to_record(), list_pipeline.stacker.reference()]
        and is_unedited
        and reranker.origin.fits(work)
    )
