"""From a config to a running workflow: the settings, the pipeline of components, the plan, and the launcher."""
