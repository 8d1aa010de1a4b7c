"""How a job is started, what it does around its work, and how the jobs of a killed run are stopped."""
