"""What every workflow needs: reading, storing, planning and running jobs, networks and reports."""
