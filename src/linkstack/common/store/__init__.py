"""What a run writes: arrays with sidecars, versioned records and spreadsheets."""
