"""The companion workflow `proteins`: Gene Ontology terms from a vector per protein."""
