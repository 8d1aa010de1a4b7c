"""From the dataset to training graphs: what was known, and which links were held out."""
