"""A list as one HTML page that works offline. The served page is built from the same parts."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from linkstack.library.catalogue import link_or_search
from linkstack.library.formats.ris import as_ris
from linkstack.library.lists import ReadingList, names_of
from linkstack.library.page.mapping import map_of


class Templates:
    """Those of this folder, and of any other. All text in them is escaped."""

    def __init__(self, *others: Path) -> None:
        from jinja2 import Environment, FileSystemLoader, StrictUndefined  # which a list in a terminal does without

        folders = [Path(__file__).parent, *others]
        style, script = (
            Markup("".join(path.read_text("utf-8") for folder in folders for path in sorted(folder.glob(f"*.{kind}"))))
            for kind in ("css", "js")
        )
        digest = b64encode(sha256(script.encode()).digest()).decode()
        # A page may run its own script and no other, and can load nothing.
        self.policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
        self._jinja = Environment(
            loader=FileSystemLoader(folders),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._jinja.filters["commas"] = "{:,}".format
        self._jinja.globals |= {"style": style, "script": script, "policy": self.policy}
        self._jinja.globals |= {call.__name__: call for call in (link_or_search, names_of, as_ris, map_of)}

    def render(self, template: str, **values: object) -> str:
        """One page."""
        return self._jinja.get_template(template).render(values)


def as_page(listed: ReadingList) -> str:
    """The page, with its style and its script."""
    return Templates().render("list.html", listed=listed)
