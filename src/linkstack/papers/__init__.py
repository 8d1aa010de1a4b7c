"""The main job: decide which (author, paper) pairs are links."""
