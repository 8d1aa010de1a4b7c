"""From the dataset to snapshots: what was known, and which links were held out."""
