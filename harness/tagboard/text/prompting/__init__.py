"""Prompted language models and cross-encoders: two back ends, one cache, one budget."""
