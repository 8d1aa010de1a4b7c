"""A user's papers: other tools' formats, matching, the collection that keeps them, fetching and the served page."""
