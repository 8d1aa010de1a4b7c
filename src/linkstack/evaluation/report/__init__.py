"""The main job's report, a module for each group of its cards."""
