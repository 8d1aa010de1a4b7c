"""`linkstack mark`: say yes, no or read to papers of a saved query, and export those marks."""

import shlex
from collections import Counter, defaultdict
from pathlib import Path
from typing import cast

from linkstack.cli.naming import is_a_file, named_papers
from linkstack.common.errors import InputError
from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.common.store.transactions import is_read_only
from linkstack.common.wording import abridged, counted
from linkstack.library.catalogue import Catalogue, described
from linkstack.library.collection.history import History
from linkstack.library.collection.marks import MARK_VALUES, MarkValue, by_paper, marks_of, set_marks, table_of_marks
from linkstack.library.collection.opening import database, require_queries
from linkstack.library.collection.outputs import Outputs
from linkstack.library.collection.saved import key_of
from linkstack.library.formats.marked_papers import DISPUTED, MarkedPaper, read_papers

MOST_NAMED = 10
HOW = "give yes, no, read or clear, and then papers by their DOIs, ids or files, or by --rank. Or a file of marks"
Marking = dict[str, MarkValue]  # by the papers' ids


def mark(folder: Path, name: str, words: list[str], rank: list[int], out: Path | None, replace: bool) -> None:
    """Store the marks, say how many the query now has, and write them all to `out`.

    `words` are a mark and papers, or else files of marks.
    """
    value = cast(MarkValue, words[0].lower()) if words and words[0].lower() in MARK_VALUES else None
    given = words[bool(value) :]
    _check(folder, value, given, rank, out, replace)
    with database(folder) as connection:
        catalogue, history, notes = Catalogue(folder), History(connection, folder), list[str]()
        history.require(name)
        marking = _marking(given, value, catalogue, notes)
        if value and rank:
            has_files = any(output.path for output in Outputs(connection, folder).of(key_of(name)))
            marking |= dict.fromkeys(_by_rank(rank, name, history, has_files), value)
        before = set_marks(connection, catalogue, name, marking)
        marks = marks_of(connection, name)
        present, lost = by_paper(marks, catalogue)
    for paper in sorted(marking, key=lambda paper: before[paper] in ("clear", marking[paper]))[:MOST_NAMED]:
        was = "" if before[paper] in ("clear", marking[paper]) else f", which was {before[paper]}"
        print(f"{marking[paper]}: {described(catalogue.work(paper))}{was}")
    if len(marking) > MOST_NAMED:
        changed = sum(before[paper] not in ("clear", marking[paper]) for paper in marking)
        print(f"and {len(marking) - MOST_NAMED:,} more. That changed {counted(changed, 'earlier mark')}.")
    counts = Counter(each.value for each in present.values())
    print(*notes, f"{name} has {counts['yes']:,} yes, {counts['no']:,} no and {counts['read']:,} read.", sep="\n")
    if lost:
        print(f"It also keeps {counted(len(lost), 'mark')} of papers that the collection no longer has.")
    if out:
        write_for_spreadsheets(out, table_of_marks(marks, catalogue))
        print(f"Wrote {out}")
    elif marking:
        print(f"Next: linkstack suggest {shlex.quote(str(folder))} --saved {shlex.quote(name)}")


def _check(
    folder: Path, value: MarkValue | None, given: list[str], rank: list[int], out: Path | None, replace: bool
) -> None:
    require_queries(folder)
    if not (given or rank) if value else (rank or not all(map(is_a_file, given))):
        raise InputError(HOW)
    if (given or rank) and is_read_only(folder):
        raise InputError(f"{folder} is read-only, so it could not keep your marks")
    if out and (out.suffix.lower() != ".csv" or out.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"--out: {out} must end in .csv, and lie outside {folder}")
    if out and out.resolve() in [Path(text).resolve() for text in given if is_a_file(text)]:
        raise InputError(f"--out: {out} is one of the inputs, and would be lost. Name another file.")
    if out and out.is_dir():
        raise InputError(f"--out: {out} is a folder")
    if out and out.exists() and not replace:
        raise InputError(f"--out: {out} exists. Add --replace to lose it.")


def _marking(given: list[str], value: MarkValue | None, catalogue: Catalogue, notes: list[str]) -> Marking:
    """A file's own marks are never turned round. What is passed over is added to `notes`."""
    marking: Marking = {}
    marks: list[MarkedPaper] = []
    for text in given:
        if value and not is_a_file(text):
            marking |= dict.fromkeys(named_papers(text, catalogue), value)
        elif (papers := read_papers(Path(text))).is_screened and value != "clear":
            notes.append(f"Took the marks of {text} from `{'` and `'.join(papers.columns)}`.")
            marks += [each._replace(place=f"{text}, {each.place}") for each in papers.marks]
        elif value:
            found = catalogue.known_ids(entries := papers.some(None))
            if "" in found:
                lacking = described(entries[found.index("")])
                raise InputError(f"{catalogue.folder} does not have {lacking}. Nothing was marked.")
            marking |= dict.fromkeys(found, value)
        else:
            raise InputError(f"{text} holds no marks. Give it a column `decision`, or put yes, no or read before it.")
    decided = _decided(marks, catalogue, notes)
    if value and (others := sum(each != value for each in decided.values())):
        notes.append(f"Passed over {counted(others, 'other mark')}. To take all, leave out `{value}`.")
    return marking | {paper: each for paper, each in decided.items() if value in (None, each)}


def _decided(marks: list[MarkedPaper], catalogue: Catalogue, notes: list[str]) -> Marking:
    """Of the papers that the collection has, and on which all screeners and rows agree."""
    made, groups = [each for each in marks if each.value], defaultdict(list)
    for mark, paper in zip(made, catalogue.known_ids(each.work for each in made), strict=True):
        groups[paper].append(mark)
    strangers = groups.pop("", [])
    values = {paper: {each.value for each in some} for paper, some in groups.items()}
    agreed = {
        paper: cast(MarkValue, min(one)) for paper, one in values.items() if len(one) == 1 and DISPUTED not in one
    }
    disputed = [some for paper, some in groups.items() if paper not in agreed]
    if undecided := len(marks) - len(made):
        notes.append(f"Passed over {counted(undecided, 'record')} with no mark, or a maybe.")
    if disputed:
        places = abridged([" and ".join(each.place for each in some) for some in disputed], MOST_NAMED, "; ")
        notes.append(f"Passed over {counted(len(disputed), 'paper')} with marks that disagree: {places}.")
    if strangers:
        places = abridged([f"{described(each.work)} ({each.place})" for each in strangers], MOST_NAMED, "; ")
        notes.append(f"Passed over {counted(len(strangers), 'record')} that {catalogue.folder} lacks: {places}.")
    return agreed


def _by_rank(ranks: list[int], name: str, history: History, has_files: bool) -> list[str]:
    """In the list that was last shown. An update may since have put another into the query's files."""
    papers, _, shown = history.lists(key_of(name))
    again = f"See its list with `linkstack suggest DATA --saved {shlex.quote(name)}`."
    if not shown:
        raise InputError(f"--rank: there is no list of {name} to count in. {again}")
    for rank in ranks:
        if not 0 < rank <= len(shown):
            raise InputError(f"--rank {rank}: the last list of {name} had {counted(len(shown), 'paper')}. {again}")
        if not shown[rank - 1]:
            raise InputError(f"--rank {rank}: the collection no longer has that paper. {again}")
        if has_files and papers[rank - 1 : rank] != [shown[rank - 1]]:
            raise InputError(f"--rank {rank}: an update has put another paper there in the files of {name}. {again}")
    return [shown[rank - 1] for rank in ranks]
