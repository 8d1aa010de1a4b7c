"""The companion workflow `air`: 48-hour forecasts of air quality."""
