"""Search by meaning: passages become vectors, and a query finds the nearest.

Only the embedder's process imports the libraries of the `semantic` extra. The others use `client`.
"""
