"""Other tools' formats, in and out, and the matching of works and people across them."""
