"""Source files -> dataset -> frozen split."""
