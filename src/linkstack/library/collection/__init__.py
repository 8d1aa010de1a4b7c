"""A data folder that owns its state: its records, its models and its saved queries."""
