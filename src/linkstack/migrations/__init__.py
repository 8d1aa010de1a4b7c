"""One step for each stored format that an earlier release wrote. docs/cache.md says how the formats differ."""
