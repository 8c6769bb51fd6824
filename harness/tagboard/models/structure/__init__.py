"""Link predictors built on the graph's structure: heuristics, node embeddings, subgraphs and sketches."""
