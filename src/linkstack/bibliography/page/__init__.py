"""A list as one HTML page that works offline. Any text that is not `Markup` is escaped."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from linkstack.bibliography.catalogue import link_or_search
from linkstack.bibliography.formats.ris import as_ris
from linkstack.bibliography.lists import Entry, ReadingList, names_of

MOST_NAMES = 12
ENTRY = Markup("""<li data-year="{year}" data-ris="{ris}">
<label class="tick"><input type="checkbox" aria-label="Choose {label}"><span>{rank}</span></label>
<div><h3>{title}{badge}</h3><p class="by">{byline}</p><p class="why">{reason}</p>{abstract}</div>
</li>
""")
UNTITLED = Markup("""<section><h2>Known only by an id</h2>
<p class="source">These would be on the list too, but the collection has them only as references.</p>
<ol>{}</ol></section>""")


def as_page(listed: ReadingList) -> str:
    """The page. It may run its own script and no other, and can fetch nothing."""
    frame, style, script = (
        Markup(Path(__file__).with_name(f"list.{kind}").read_text("utf-8")) for kind in ("html", "css", "js")
    )
    untitled = Markup().join(_entry(entry, "") for entry in listed.untitled)
    return frame.format(
        heading=listed.heading,
        source=listed.source,
        entries=Markup().join(_entry(entry, str(rank)) for rank, entry in enumerate(listed.entries, start=1)),
        untitled=untitled and UNTITLED.format(untitled),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _entry(entry: Entry, rank: str) -> Markup:
    work, link = entry.work, link_or_search(entry.work)
    names = names_of(work, MOST_NAMES)
    return ENTRY.format(
        year=work.date[:4],
        ris=as_ris([entry]),
        label=entry.label,
        rank=rank,
        title=Markup('<a href="{}" rel="noreferrer">{}</a>').format(link, entry.label) if link else entry.label,
        badge=Markup(" <mark>new</mark>") if entry.is_new else "",
        byline=" · ".join(filter(None, (names, work.venue, work.date[:4]))) if work.title else "Title not known",
        reason=f"On {entry.interest}: {entry.reason}"
        if entry.interest
        else entry.reason[:1].upper() + entry.reason[1:],
        abstract=work.abstract
        and Markup("<details><summary>Abstract</summary><p>{}</p></details>").format(work.abstract),
    )
