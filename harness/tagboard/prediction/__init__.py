"""Models put to use on a whole graph, and answers that were made outside Tagboard."""
