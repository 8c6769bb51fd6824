"""Texts -> word counts and pretrained encodings, cached."""
