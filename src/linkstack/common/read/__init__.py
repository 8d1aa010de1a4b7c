"""From the user's files to tables, vectors and clear errors."""
