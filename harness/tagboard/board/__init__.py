"""Factsheets -> gains, ranks, profiles and exports."""
