"""Models that learn one vector per author and per paper."""
