"""Made-up inputs of the size of the companions' competitions. Each `write` takes a share of that size."""
