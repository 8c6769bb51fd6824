"""Manifests and factsheets, as pydantic models."""
