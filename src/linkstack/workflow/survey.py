"""Look at the data before the jobs are planned, to learn which holdouts resemble its test rows.

A job could not do this: Snakemake would rerun every job after it, and so train anew for each test list.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from linkstack.common.components.sources import source_hash
from linkstack.common.errors import InputError
from linkstack.common.store.files import checksum, load_record, save_record
from linkstack.data.files import ATTRIBUTE_ROLES
from linkstack.split.design import COLD_SIDES, Design
from linkstack.split.holdouts import Holdout
from linkstack.workflow.headers import links_have_strange_columns
from linkstack.workflow.settings import Settings

UNSURVEYED = ("test_links", "sample", "authors", "relations")
READ_AS = ("ids", "graph", "target", "relations")


def surveyed_design(
    path: Path, inputs: Mapping[str, list[Path]], settings: Settings, meanwhile: Callable[[], object]
) -> Design:
    """The design for these files, which `path` remembers. Files with a fault get the default, and a job names it.

    `meanwhile` is called before the files are read, which takes seconds.
    """
    # With no test rows, only a further relation, or a node that no link names, can ask for another design.
    is_described = any(inputs[role] for role in ("vectors", "papers", "coauthors", *ATTRIBUTE_ROLES))
    is_needed = inputs["test"] or inputs["validation"] or inputs["relations"] or (is_described and not inputs["wrote"])
    if not (inputs["train"] and is_needed) or links_have_strange_columns(inputs, settings.files):
        return Design()
    files = {role: paths[0] for role, paths in inputs.items() if paths and role not in UNSURVEYED}
    try:
        made_from = {
            "files": {role: checksum(file) for role, file in files.items()},
            "relations": list(map(checksum, inputs["relations"])),
            "settings": settings.model_dump(mode="json", include={"files": set(files), **dict.fromkeys(READ_AS, True)}),
            "code": source_hash(Path(__file__)),
        }
        with suppress(InputError):
            if (stored := load_record(path)).get("made_from") == made_from:
                return Design(**stored["design"])
        meanwhile()
        logging.disable(logging.WARNING)  # the jobs that read these files give the same warnings
        design = _design_for(files, settings)
        save_record(path, {"design": design._asdict(), "made_from": made_from})
    except (InputError, OSError):
        return Design()
    finally:
        logging.disable(logging.NOTSET)
    return design


def _design_for(files: Mapping[str, Path], settings: Settings) -> Design:
    """The user's validation pairs decide the kind of non-link. Cold nodes are needed if either list has them."""
    import numpy as np  # these are slow to import, and most runs find the design made

    from linkstack.data.further_relations import Further
    from linkstack.data.inputs import read_dataset
    from linkstack.data.listed_pairs import read_test_pairs
    from linkstack.split.later_links import asks_about_later_links
    from linkstack.split.matching_design import choose_design

    further = Further(settings.target, settings.relations, Path(settings.data).expanduser())
    dataset = read_dataset(files, settings.files, settings.integer_ids, None, kind=settings.graph_kind, further=further)
    graph, ids = dataset.graph(), (dataset.author_ids, dataset.paper_ids)
    lists = [
        read_test_pairs(files[role], getattr(settings.files, role), settings.integer_ids, ids, role).pairs
        for role in ("validation", "test")
        if role in files
    ]
    in_time = bool(lists) and asks_about_later_links(graph, lists[0])
    holdout = Holdout("time" if in_time else "auto")
    designs = [choose_design(graph, rows, holdout) for rows in lists or [np.empty((0, 2), np.int32)]]
    return (
        designs[0]._replace(in_time=in_time).with_cold({side for design in designs for side in COLD_SIDES[design.cold]})
    )
