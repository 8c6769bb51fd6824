"""Plans runs, does them here or on a cluster, and keeps their results."""
