"""`linkstack import`, and the account that it and an update give."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.waiting import waiting
from linkstack.common.wording import abridged, counted
from linkstack.library.collection.records import UNREPORTED, Change, import_records, require_unused
from linkstack.library.collection.sources import MERGED, SKIPPED, Source
from linkstack.library.collection.table_writing import Written
from linkstack.library.formats.readers import WHAT_TO_EXPORT
from linkstack.library.formats.reading import Reading
from linkstack.library.matching.resolving import reference_workers
from linkstack.library.tables import FILES, SOURCES

MOST_FILES = 10  # that are listed one by one
FEW_LINKS = 100
USUAL_REFERENCE = 2000  # characters, at most
ASK_FOR_REFERENCES = (
    "In Scopus, tick `Include references`. In Web of Science, choose `Full Record and Cited References`. With "
    "OpenAlex's `select`, ask for `authorships` and `referenced_works`."
)


def import_works(sources: Sequence[Path], folder: Path, replace: bool = False) -> Written:
    """Write a data folder from exports in any mixture, and say what was read, merged, matched and skipped."""
    if folder.is_file() or folder.suffix.lower() in (".bib", ".ris", ".csv", ".txt", ".json", ".jsonl", ".gz"):
        raise InputError(f"{folder} names a file. The last argument is the data folder to write, such as `library`.")
    if clash := [source for source in sources if source.resolve() in {(folder / name).resolve() for name in FILES}]:
        raise InputError(f"the import would write over {clash[0]}, which it reads. Name another data folder.")
    if not (replace or (folder / UNREPORTED).exists()):
        require_unused(folder)
    with reference_workers() as workers:
        reading = Reading(on_record=lambda work: workers.expect(filter(_is_in_words, work.references)))
        _read(reading, sources, folder)
        change = import_records(folder, [], replace, exports=reading.exports, workers=workers)
    print(*account_of(change, reading, folder), *change.notes, sep="\n")
    print(
        f"Next: linkstack suggest {shlex.quote(str(folder))} --author NAME, --library FILE or --like WORDS", flush=True
    )
    (folder / UNREPORTED).unlink(missing_ok=True)
    return change.written


def _is_in_words(reference: str) -> bool:
    """An id mostly names a record, and needs no work. An odd text waits until its file has been checked."""
    return " " in reference and len(reference) < USUAL_REFERENCE and reference.isprintable()


def _read(reading: Reading, sources: Sequence[Path], folder: Path) -> None:
    with waiting("Reading the files"):
        records = list(reading.works(sources))
    if clash := [
        path for path, *_ in reading.exports if path.is_file() and path.parent == folder and path.name in FILES
    ]:
        raise InputError(f"the import would write over {clash[0]}, which it reads. Name another data folder.")
    if not records:
        raise InputError("\n".join(["no works were found.", *reading.skipped[:MOST_FILES], WHAT_TO_EXPORT]))


def account_of(change: Change, reading: Reading, folder: Path) -> list[str]:
    """What was read, merged, matched and skipped."""
    written, outcomes = change.written, Counter(source.outcome for source in change.sources)
    counts = [
        ("Merged {}.", outcomes[MERGED], "duplicate"),
        ("Skipped {} with no id, DOI or title, or only a placeholder's.", outcomes[SKIPPED], "record"),
        ("Skipped {} with no author, page or title.", change.resolved.vague, "reference"),
    ]
    tallies = {
        "Retracted, and so never recommended": written.retracted,
        "Works in the collection with no date": written.undated,
        "Works in the collection with no references": written.without_references,
    }
    lines = [line.format(counted(count, noun)) for line, count, noun in counts if count]
    lines.append(f"{folder / SOURCES} says what became of each record, and why.")
    if change.doubtful:
        command = shlex.join(["linkstack", "duplicates", str(folder)])
        lines.append(f"Left {counted(change.doubtful, 'doubtful pair')} of records apart. `{command}` shows them.")
    lines += [f"{kind}: {count:,}." for kind, count in tallies.items() if count]
    return [*_file_lines(reading, change.sources), *lines, *_folder_lines(folder, written)]


def _file_lines(reading: Reading, sources: Sequence[Source]) -> list[str]:
    labels, lines, repeats = {source.checksum: source.file for source in sources}, [], []
    for path, name, checksum, records in reading.exports:
        if records and checksum not in labels:
            repeats.append(str(path))
        else:
            called = "" if (label := labels.pop(checksum, name)) == name else f", as “{label}”"
            lines.append(f"Read {counted(len(records), 'record')} from {path}{called}.")
    if len(lines) > MOST_FILES:
        lines = [f"Read {len(sources):,} records from {len(lines):,} files."]
    if repeats:
        lines.append(
            f"Read before, with just these records, and so not counted again: {abridged(repeats, MOST_FILES)}."
        )
    lines += [f"Skipped: {why}." for why in reading.skipped[:MOST_FILES]]
    if (more := len(reading.skipped) - MOST_FILES) > 0:
        lines.append(f"Skipped {counted(more, 'more file')}.")
    return lines + [f"warning: {doubt}" for doubt in reading.doubts[:MOST_FILES]]


def _folder_lines(folder: Path, written: Written) -> list[str]:
    lines = []
    if written.references:
        lines.append(f"Matched {written.matched:,} of {counted(written.references, 'reference')} to these works.")
    if written.wanted:
        wanted = counted(written.wanted, "work")
        lines.append(f"The others name {wanted}, which can be recommended too. See {folder / 'wanted.csv'}.")
    if written.by_name:
        lines.append(
            f"Authors with no id, who were told apart by names, ORCIDs, co-authors and addresses: {written.by_name:,}."
        )
    size = f"{counted(written.works, 'work')} by {counted(written.authors, 'author')}"
    lines.append(f"Wrote {folder}: {size}, with {counted(written.links, 'link')}.")
    if written.links < FEW_LINKS:
        lines.append(
            "warning: few works have both authors and references, so lists will rest mostly on words. "
            f"{ASK_FOR_REFERENCES} A library with no references goes to `linkstack suggest DATA --library FILE`."
        )
    return lines
