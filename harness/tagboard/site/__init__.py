"""The board -> static pages."""
