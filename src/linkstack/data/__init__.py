"""From the input files to the dataset: numbered authors and papers, and the edges between them."""
