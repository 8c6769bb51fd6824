"""Formats that the sources come in. Most need NumPy or pyarrow, so a reader imports them when it runs."""
