"""`linkstack import` and `linkstack import-openalex`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from linkstack.bibliography.folder import FILES, TABLES, Written, write_folder
from linkstack.bibliography.merging import merged
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.resolving import resolve
from linkstack.bibliography.works import Work
from linkstack.core.errors import InputError
from linkstack.papers.data.inputs import FEWEST_LINKS

MOST_FILES = 10  # that are listed one by one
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
    if not replace and (present := [name for name in TABLES if (folder / name).exists()]):
        raise InputError(
            f"{folder} holds {present[0]} already. Use `linkstack update`, name a new folder, or add --replace."
        )
    reading = Reading()
    works, records = merged(reading.works(sources))
    if clash := [path for path in reading.files if path.is_file() and path.parent == folder and path.name in FILES]:
        raise InputError(f"the import would write over {clash[0]}, which it reads. Name another data folder.")
    written = write_and_tell(folder, works, records, reading)
    if written.links >= FEWEST_LINKS:
        print(f"Next: linkstack suggest {shlex.quote(str(folder))} --author NAME, or --library FILE")
    return written


def import_openalex(source: Path, folder: Path, replace: bool = False) -> Written:
    """The same for OpenAlex's works alone. It writes nothing unless they give links."""
    if not replace and any(path.name != "README.md" for path in folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name a new folder, or add --replace.")
    reading = Reading()
    works, records = merged(work for work in reading.works([source]) if "openalex" in work.ids)
    if not works and (others := sum(reading.files.values())):
        raise InputError(f"{source} holds {others:,} records, but none is OpenAlex's. `linkstack import` reads them.")
    if works and not any(work.authors and work.references for work in works):
        raise InputError(
            f"{source} holds no links: none of its {len(works):,} works has both an author with an id and "
            "`referenced_works`. Add works that do; with the API's `select`, ask for both fields."
        )
    return write_and_tell(folder, works, records, reading)


def write_and_tell(folder: Path, works: Sequence[Work], records: int, reading: Reading) -> Written:
    """Resolve the references of `works`, which were merged from so many `records`, and write the folder."""
    if not works:
        raise InputError("\n".join(["no works were found.", *reading.skipped[:MOST_FILES]]))
    resolved = resolve(works)
    written = write_folder(folder, works, resolved)
    vague = sum(reference not in resolved.targets for work in works for reference in work.references)
    counts = {
        "Merged {:,} duplicates, by their ids, their DOIs, or their titles with year and author.": records - len(works),
        "Skipped {:,} records that are placeholders, or have no id, DOI or title.": reading.empty,
        "Skipped {:,} references that name no author, page or title.": vague,
        "Retracted, and so never recommended: {:,}.": sum(work.retracted for work in works),
        "Works with no date: {:,}.": sum(not work.date for work in works),
        "Works with no references: {:,}.": sum(not work.references for work in works),
    }
    lines = [*_file_lines(reading), *(line.format(count) for line, count in counts.items() if count)]
    print("\n".join([*lines, *_folder_lines(folder, written)]), flush=True)
    return written


def _file_lines(reading: Reading) -> list[str]:
    read = [f"Read {count:,} records from {path}." for path, count in reading.files.items()]
    if len(read) > MOST_FILES:
        read = [f"Read {sum(reading.files.values()):,} records from {len(read):,} files."]
    more = len(reading.skipped) - MOST_FILES
    return [
        *read,
        *(f"Skipped: {why}." for why in reading.skipped[:MOST_FILES]),
        *[f"Skipped {more:,} more files."] * (more > 0),
    ]


def _folder_lines(folder: Path, written: Written) -> list[str]:
    lines = []
    if written.references:
        lines.append(f"Matched {written.matched:,} of {written.references:,} references to these works.")
    if written.wanted:
        lines.append(
            f"The others name {written.wanted:,} works, which can be recommended too. See {folder / 'wanted.csv'}."
        )
    if written.by_name:
        lines.append(f"{written.by_name:,} authors have no id, so namesakes among them count as one person.")
    lines.append(
        f"Wrote {folder}: {written.works:,} works by {written.authors:,} authors, with {written.links:,} links."
    )
    if written.links < FEWEST_LINKS:
        lines.append(
            f"warning: lists need at least {FEWEST_LINKS} links, from works with authors and references. "
            f"{ASK_FOR_REFERENCES} A library with no references goes to `linkstack suggest DATA --library FILE`."
        )
    return lines
