"""Alerts as a page and as an Atom feed."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from linkstack.library.catalogue import link_or_search
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.page import as_page

ATOM = "http://www.w3.org/2005/Atom"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NEVER = "1970-01-01T00:00:00+00:00"


class Alert(NamedTuple):
    """A paper that arrived, and made the list of the saved query `name`."""

    name: str
    entry: Entry
    time: str

    @property
    def reason(self) -> str:
        """For whom it is, and why."""
        return f"For “{self.name}”, on {self.time[:10]}: {self.entry.reason}"


def as_digest_page(title: str, alerts: Sequence[Alert]) -> str:
    """The page of a list, so that it can be filtered and exported in the same way."""
    about = "These arrived, and made a saved query's list. The latest come first." if alerts else "None so far."
    return as_page(ReadingList(title, about, [alert.entry._replace(reason=alert.reason) for alert in alerts], []))


def as_feed(title: str, origin: str, alerts: Sequence[Alert]) -> str:
    """`origin` tells this collection's feed from another's. Every text is of Atom's type `text`."""
    feed = Element("feed", xmlns=ATOM)
    _add(feed, title=title, id=_urn(origin), updated=alerts[0].time if alerts else NEVER)
    _add(SubElement(feed, "author"), name="linkstack")
    for alert in alerts:
        entry, work = SubElement(feed, "entry"), alert.entry.work
        about = " · ".join(filter(None, (alert.entry.byline, work.venue, work.date[:4])))
        _add(entry, title=alert.entry.label, id=_urn(f"{origin} {alert.name} {alert.entry.paper}"), updated=alert.time)
        _add(entry, summary=alert.reason, content="\n\n".join(filter(None, (alert.reason, about, work.abstract))))
        SubElement(entry, "category", term=NOT_XML.sub(" ", alert.name))
        if link := link_or_search(work):
            SubElement(entry, "link", href=link)
    indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(feed, "unicode")}\n'


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        attributes = {"type": "text"} if tag in ("title", "summary", "content") else {}
        SubElement(parent, tag, attributes).text = NOT_XML.sub(" ", text)


def _urn(name: str) -> str:
    return uuid5(NAMESPACE_URL, f"linkstack {name!a}").urn
