"""From the page's form to a query."""

import pytest

from linkstack.common.errors import InputError
from linkstack.library.catalogue import Catalogue
from linkstack.library.serving.form import query_of


def test_a_short_title_names_a_paper_if_only_one_has_it(tmp_path):
    (tmp_path / "papers.csv").write_text("paper,title\na,Sea ice\nb,Sea ice melts\nc,Editorial\nd,Editorial\n")
    catalogue = Catalogue(tmp_path)
    assert [work.ids["paper"] for work in query_of(catalogue, "", "", "sea ice.", None).like] == ["a"]
    with pytest.raises(InputError, match="Editorial"):
        query_of(catalogue, "", "", "Editorial", None)
