"""What every workflow shares: reading tables, storing arrays, settings, small networks and reports."""
