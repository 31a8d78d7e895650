"""From a graph to its nodes' vectors, and to scores for its links."""
