"""The first stage of a list: cheap scores over the whole catalogue propose candidates."""
