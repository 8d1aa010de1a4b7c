"""What every workflow needs: settings, readers, cached arrays, metrics and decisions."""
