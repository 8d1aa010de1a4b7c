"""Companion workflow: 48-hour forecasts of air quality. See docs/air.md."""
