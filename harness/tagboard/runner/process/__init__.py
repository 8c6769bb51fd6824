"""The process that one run of an entry gets: its start, its limits, its sandbox and the line to it."""
