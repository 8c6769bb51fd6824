"""Frozen split -> questions; answers -> factsheet."""
