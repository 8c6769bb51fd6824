"""Puts a run's questions to an entry, in a process of its own."""
