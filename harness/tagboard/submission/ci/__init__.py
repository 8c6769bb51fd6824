"""The steps of the GitHub workflows. Each runs in the root of a checkout."""
