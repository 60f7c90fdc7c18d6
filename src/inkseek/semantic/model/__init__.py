"""The embedding model: getting its files, running it, and the one process on a node that holds it."""
