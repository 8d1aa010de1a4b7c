"""From a config to the plan of a run: its settings, its components, its files and its messages."""
