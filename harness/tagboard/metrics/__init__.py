"""Pure NumPy: answers in, numbers out."""
