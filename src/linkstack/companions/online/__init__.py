"""The companion workflow `online`: DeepGBM for any table in time order."""
