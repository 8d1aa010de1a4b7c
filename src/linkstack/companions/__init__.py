"""Four smaller workflows that share the core and the stackers."""
