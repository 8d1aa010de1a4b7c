"""Other tools' formats for collections of works."""
