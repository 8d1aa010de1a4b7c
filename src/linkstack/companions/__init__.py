"""Four smaller workflows that share the main job's reading, caching and stackers."""
